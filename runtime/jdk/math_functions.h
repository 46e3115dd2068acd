// The methods of java.lang.Math that the C library computes. It is several times as fast as the JDK's Java
// code, and rounds better, so it nearly always agrees with HotSpot. These methods have no bytecode here: that
// way no tier and no kind of call can get the other result.
#pragma once

#include <math.h>

double java_power(double base, double exponent);
