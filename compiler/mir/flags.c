// These exist with or without the library, so that a command line means the same to every build.
#include "runtime/base/flags.h"

FLAG_BOOL(UseMIR, false, "Generate JIT code with libmir, as --backend=mir does");
FLAG_TEXT(PrintMIR, NULL, "Print the MIR of the methods whose names contain this text");
