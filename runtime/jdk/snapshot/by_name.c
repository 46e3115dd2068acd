#include "runtime/jdk/snapshot/by_name.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/strings.h"

#include <string.h>

void snapshot_check(Thread *thread, const char *activity) {
    if (!thread->exception)
        return;
    Ref message = exception_message(thread->exception);
    fail("cannot %s: %s%s%s", activity, class_external_name(object_class(thread->exception)),
         message ? ": " : "", message ? string_to_text(message) : "");
}

Class *named_class(Thread *thread, const char *name) {
    Class *class = loader_load(thread, loader_boot(), symbol_of(name));
    if (class)
        class_initialize(thread, class);
    snapshot_check(thread, "prepare the JDK for an image");
    return class;
}

Class *named_class_if_initialized(const char *name) {
    const Symbol *symbol = symbol_find(name, strlen(name));
    Class *class = symbol ? loader_find_loaded(loader_boot(), symbol) : NULL;
    return class && class_state(class) == CLASS_INITIALIZED ? class : NULL;
}

Field *named_field(const Class *class, const char *name) {
    for (const Class *holder = class; holder; holder = holder->super)
        for (unsigned i = 0; i < holder->field_count; i++)
            if (strcmp(holder->fields[i].name->text, name) == 0)
                return &holder->fields[i];
    fail("this JDK is not supported: it has no field %s.%s", class->name->text, name);
}

Method *named_method(const Class *class, const char *name, const char *descriptor) {
    Method *method = class_find_method(class, symbol_of(name), symbol_of(descriptor));
    if (!method)
        fail("this JDK is not supported: it has no method %s.%s%s", class->name->text, name, descriptor);
    return method;
}

Ref named_get(Ref object, const char *field) {
    return object_get_ref(object, named_field(object_class(object), field)->offset);
}

void named_set(Ref object, const char *field, Ref value) {
    object_set_ref(object, named_field(object_class(object), field)->offset, value);
}

Ref named_get_static(const Class *class, const char *field) {
    return object_get_ref(class_mirror(class), named_field(class, field)->offset);
}

void named_set_static(const Class *class, const char *field, Ref value) {
    object_set_ref(class_mirror(class), named_field(class, field)->offset, value);
}

Value named_call(Thread *thread, Ref receiver, const char *name, const char *descriptor) {
    Value result = call_java(thread, named_method(object_class(receiver), name, descriptor), receiver);
    snapshot_check(thread, "prepare the JDK for an image");
    return result;
}

Ref collection_elements(Thread *thread, Ref collection) {
    return named_call(thread, collection, "toArray", "()[Ljava/lang/Object;").ref;
}
