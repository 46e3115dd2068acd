// What the module graph needs from java.lang.ClassLoader objects. Never collects.
#pragma once

#include "runtime/base/types.h"

// The java.lang.Module of the loader's unnamed module.
Ref class_loader_unnamed_module(Ref class_loader);
