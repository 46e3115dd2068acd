// The table of hooks starts empty: the runtime alone is an interpreter.
#include "runtime/hooks.h"

Hooks hooks;
