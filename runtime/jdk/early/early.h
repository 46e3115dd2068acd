// Running a class's initialiser while an image is built, if no program could tell.
//
// The initialiser runs in a transaction, interpreted and watched. It may write only its own statics and the
// objects that it has allocated, and read only those and what can never change. So its result is the same
// whenever it runs, and nothing else depends on when that was. The initialisers that it sets off must qualify
// too. Anything else undoes the whole transaction, and the class is initialised at its usual moment.
#pragma once

#include "runtime/base/types.h"

// Returns NULL if the class is now initialised. Otherwise nothing has changed, and the result says why; it
// lasts as long as the process. No other thread may be running Java code.
const char *early_initialize(Thread *thread, Class *class);
