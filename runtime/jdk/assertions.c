// What -ea and -da mean for each class. Of two rules for the same class or package the later wins.
#include "runtime/classes/loader.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"
#include "runtime/options.h"

#include <string.h>

#define DIRECTIVES "java/lang/AssertionStatusDirectives"
#define PACKAGE_SUFFIX "..."

static JDK_CLASS(directives_class, DIRECTIVES);
static JDK_FIELD(classes_field, DIRECTIVES, "classes", "[Ljava/lang/String;");
static JDK_FIELD(classes_enabled_field, DIRECTIVES, "classEnabled", "[Z");
static JDK_FIELD(packages_field, DIRECTIVES, "packages", "[Ljava/lang/String;");
static JDK_FIELD(packages_enabled_field, DIRECTIVES, "packageEnabled", "[Z");
static JDK_FIELD(default_field, DIRECTIVES, "deflt", "Z");

// The length of the class or package name in a rule.
static size_t subject_length(const AssertionRule *rule) {
    const char *suffix = strstr(rule->name, PACKAGE_SUFFIX);
    return suffix ? (size_t)(suffix - rule->name) : strlen(rule->name);
}

static bool is_package_rule(const AssertionRule *rule) {
    return rule->name[subject_length(rule)];
}

static bool rule_covers(const AssertionRule *rule, const char *class_name) {
    size_t length = subject_length(rule);
    if (length == 0)
        return !strchr(class_name, '.');
    return strncmp(rule->name, class_name, length) == 0 &&
           class_name[length] == (is_package_rule(rule) ? '.' : 0);
}

BUILTIN(desired_assertion_status, "java/lang/Class", "desiredAssertionStatus0", NULL) {
    const Class *class = mirror_class((Ref)arguments[0]);
    bool is_enabled =
        class->loader->host == loader_boot() ? vm_options.system_assertions : vm_options.user_assertions;
    AUTO_FREE char *name = vm_options.assertion_rules.count ? class_external_name(class) : NULL;
    size_t longest = 0; // the most specific rule counts
    for (size_t i = 0; i < vm_options.assertion_rules.count; i++) {
        const AssertionRule *rule = &vm_options.assertion_rules.items[i];
        if (rule_covers(rule, name) && subject_length(rule) >= longest) {
            longest = subject_length(rule);
            is_enabled = rule->enabled;
        }
    }
    return int_value(is_enabled && class->file);
}

static bool list_rules(Thread *thread, Handle directives, bool of_packages) {
    const AssertionRule *rules = vm_options.assertion_rules.items;
    int32_t count = 0;
    for (size_t i = 0; i < vm_options.assertion_rules.count; i++)
        count += is_package_rule(&rules[i]) == of_packages;
    Handle names = handle_new(thread, reflection_new_array(thread, jdk_string_class, count));
    Handle answers =
        handle_new(thread, *names ? reflection_new_array(thread, class_primitive(TYPE_BOOLEAN), count) : 0);
    count = 0;
    for (size_t i = 0; i < vm_options.assertion_rules.count && !thread->exception; i++) {
        if (is_package_rule(&rules[i]) != of_packages)
            continue;
        ARRAY_DATA(uint8_t, *answers)[count] = rules[i].enabled;
        reflection_store_element(thread, names, count++,
                                 string_from_utf8(thread, rules[i].name, subject_length(&rules[i])));
    }
    object_set_ref(*directives, of_packages ? packages_field : classes_field, *names);
    object_set_ref(*directives, of_packages ? packages_enabled_field : classes_enabled_field, *answers);
    return !thread->exception;
}

BUILTIN(retrieve_directives, "java/lang/ClassLoader", "retrieveDirectives", NULL) {
    Handle directives = handle_new(thread, reflection_allocate(thread, directives_class));
    if (*directives && list_rules(thread, directives, false) && list_rules(thread, directives, true))
        OBJECT_FIELD(uint8_t, *directives, default_field) = vm_options.user_assertions;
    return ref_value(*directives);
}
