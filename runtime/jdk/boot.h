// Starting the class library, running the program, and ending the process.
#pragma once

#include "runtime/base/types.h"

// Boots the JDK from its class files, through initPhase3. A failure ends the process with a message.
void boot_jdk(Thread *thread);

// Loads the main class as the `java` launcher does, and returns it; or ends the process with its message.
Class *boot_load_main_class(Thread *thread);
// Runs main with vm_options.program_arguments, waits for the other threads, runs the shutdown hooks and
// exits. An image brings both arguments, so that it need not open the JAR; otherwise pass boot_main_method's
// result.
_Noreturn void boot_run_main(Thread *thread, Class *main_class, Method *main_method);
// Only calls main, and leaves what it throws pending.
void boot_call_main(Thread *thread, Class *main_class, Method *main_method);
// The main method of the class that boot_load_main_class has just returned.
Method *boot_main_method(Thread *thread, Class *main_class);

// Prints what `java -version` does.
void boot_print_version(Thread *thread, bool to_standard_error);

// Calls hooks.before_exit and exits at once.
_Noreturn void vm_exit(Thread *thread, int status);
