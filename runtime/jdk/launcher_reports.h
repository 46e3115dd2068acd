// The reports that the class library writes for the launcher's options. A failure ends the process.
#pragma once

#include "runtime/base/types.h"

// --list-modules
void launcher_list_modules(Thread *thread);
// --describe-module
void launcher_describe_module(Thread *thread, const char *name);
// `option` is -XshowSettings or -XshowSettings:CATEGORY.
void launcher_show_settings(Thread *thread, const char *option);
