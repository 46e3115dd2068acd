// The loaders, classes and methods that an image can hold.
#include "runtime/jdk/snapshot/state.h"

#include "runtime/interpreter/method_state.h"
#include "runtime/jdk/members.h"

#include <stdlib.h>
#include <string.h>

static JDK_CLASS(class_loaders, "jdk/internal/loader/ClassLoaders");

Loader *snapshot_platform_loader(void) {
    return loader_of(named_get_static(class_loaders, "PLATFORM_LOADER"));
}

Loader *snapshot_application_loader(void) {
    return loader_of(named_get_static(class_loaders, "APP_LOADER"));
}

static int compare_classes(const void *left, const void *right) {
    uint32_t a = (*(Class *const *)left)->id, b = (*(Class *const *)right)->id;
    return (a > b) - (a < b);
}

ClassList snapshot_classes(void) {
    ClassList classes = {0};
    for (const Loader *loader = loader_boot(); loader; loader = loader->next)
        for (Class *class = loader->is_builtin ? loader->classes : NULL; class; class = class->next_in_loader)
            VECTOR_PUSH(classes, class);
    if (classes.count)
        qsort(classes.items, classes.count, sizeof(Class *), compare_classes);
    return classes;
}

static int compare_first_uses(const void *left, const void *right) {
    uint32_t a = method_state(*(Method *const *)left)->first_use;
    uint32_t b = method_state(*(Method *const *)right)->first_use;
    return (a > b) - (a < b);
}

MethodList snapshot_used_methods(void) {
    ClassList classes = snapshot_classes();
    MethodList methods = {0};
    for (size_t i = 0; i < classes.count; i++) {
        Class *class = classes.items[i];
        for (unsigned index = 0; index < class->method_count; index++)
            if (method_state_if_any(&class->methods[index]))
                VECTOR_PUSH(methods, &class->methods[index]);
    }
    free(classes.items);
    if (methods.count)
        qsort(methods.items, methods.count, sizeof(Method *), compare_first_uses);
    return methods;
}

bool snapshot_replaces_class(const Class *class) {
    static const char *const prefixes[] = {
        "java/lang/classfile/",   "java/lang/constant/",  "java/lang/invoke/",
        "java/lang/module/",      "java/lang/runtime/",   "jdk/internal/classfile/",
        "jdk/internal/constant/", "jdk/internal/module/", "sun/invoke/"};
    for (size_t i = 0; i < COUNT_OF(prefixes) && class->loader == loader_boot(); i++)
        if (strncmp(class->name->text, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

bool snapshot_application_names(const char *text) {
    ClassList classes = snapshot_classes();
    bool is_named = false;
    for (size_t i = 0; i < classes.count && !is_named; i++) {
        const Class *class = classes.items[i];
        is_named = class->file && !(class->flags & CLASS_PRIVILEGED) &&
                   memmem(class->file, class->file_length, text, strlen(text));
    }
    free(classes.items);
    return is_named;
}

bool snapshot_is_proxy(const Class *class) {
    return class->super && strcmp(class->super->name->text, "java/lang/reflect/Proxy") == 0 &&
           strstr(class->name->text, "$Proxy");
}

bool snapshot_depends_on_user_assertions(void) {
    static const char question[] = "desiredAssertionStatus";
    ClassList classes = snapshot_classes();
    bool depends = false;
    for (size_t i = 0; i < classes.count && !depends; i++) {
        const Class *class = classes.items[i];
        depends = class->loader != loader_boot() && class_state(class) == CLASS_INITIALIZED && class->file &&
                  memmem(class->file, class->file_length, question, sizeof question - 1);
    }
    free(classes.items);
    return depends;
}
