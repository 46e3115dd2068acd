// What the command line asks of the virtual machine. Filled in before it starts, and constant afterwards.
#pragma once

#include "runtime/base/errors.h"

typedef enum LaunchMode { LAUNCH_NONE, LAUNCH_CLASS, LAUNCH_JAR, LAUNCH_MODULE, LAUNCH_SOURCE } LaunchMode;

typedef struct Property {
    const char *key, *value;
} Property;

// One -ea or -da option. `name` is a class or "package...", with dots.
typedef struct AssertionRule {
    const char *name;
    bool enabled;
} AssertionRule;

typedef struct VmOptions {
    const char *java_home;
    LaunchMode launch_mode;
    const char *launch_target; // the class, JAR or MODULE[/CLASS]
    VECTOR(const char *) program_arguments;
    VECTOR(const char *) vm_arguments; // as typed, for RuntimeMXBean
    // -D options, then java.class.path, sun.java.command and jdk.module.*. A later entry wins.
    VECTOR(Property) properties;
    const char *boot_class_path; // -Xbootclasspath/a, or NULL
    VECTOR(AssertionRule) assertion_rules;
    bool user_assertions, system_assertions;
    bool preview_enabled;
    bool interpret_only;
    size_t maximum_heap, initial_heap, stack_size; // 0 chooses the default
} VmOptions;

extern VmOptions vm_options;

// The value of a property that the command line sets, or NULL.
const char *vm_options_property(const char *key);
