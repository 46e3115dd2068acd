// Method.invoke and Constructor.newInstance, where the library does not use method handles for them.
#include "runtime/classes/descriptor.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/reflection.h"
#include "runtime/native/native.h"

#define ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"

Method *reflection_select(Thread *thread, Method *method, Ref receiver, bool is_virtual) {
    if (!receiver) {
        throw_null_pointer(thread);
        return NULL;
    }
    if (!is_virtual || method->dispatch_index == NO_DISPATCH_INDEX)
        return method;
    Method *selected = class_select_method(object_class(receiver), method);
    if (!selected)
        throw_not_implemented(thread, object_class(receiver), method->holder);
    return selected;
}

// Checks the elements of `array` against the parameters, and unboxes them into `values`. The references among
// them are valid until the next collection.
static bool convert_arguments(Thread *thread, const Method *method, Handle array, Value *values) {
    int32_t count = method->argument_count - !method_is_static(method),
            given = *array ? array_length(*array) : 0;
    if (given != count) {
        throw_new(thread, ILLEGAL_ARGUMENT, "wrong number of arguments");
        return false;
    }
    Class *types[count + 1];
    const char *next = method->descriptor->text + 1;
    for (int32_t i = 0; i < count; i++, next = descriptor_skip(next)) {
        types[i] = descriptor_load_class(thread, method->holder->loader, next);
        if (!types[i])
            return false;
    }
    for (int32_t i = 0; i < count; i++) {
        Ref argument = ARRAY_DATA(Ref, *array)[i];
        values[i] = ref_value(argument);
        bool fits = types[i]->kind == CLASS_KIND_PRIMITIVE
                        ? value_widen(&values[i], box_open(argument, &values[i]), types[i]->element_type)
                        : !argument || reflection_is_instance(argument, types[i]);
        if (!fits) {
            throw_new(thread, ILLEGAL_ARGUMENT, argument ? "argument type mismatch" : NULL);
            return false;
        }
    }
    return true;
}

// `receiver` is NULL for a static method.
static Value invoke(Thread *thread, const Method *declared, Method *target, Handle receiver, Handle array) {
    Value values[declared->argument_count + 1];
    if (!convert_arguments(thread, declared, array, receiver ? values + 1 : values))
        return VOID_VALUE;
    if (receiver)
        values[0] = ref_value(*receiver);
    Value result = call_java_values(thread, target, values);
    if (thread->exception)
        throw_wrapped(thread, "java/lang/reflect/InvocationTargetException");
    return result;
}

BUILTIN(invoke_method, "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor", "invoke0", NULL) {
    Method *method = reflection_method_of((Ref)arguments[0]), *target = method;
    Handle receiver = method_is_static(method) ? NULL : slot_handle(&arguments[1]);
    if (!class_initialize(thread, method->holder))
        return VOID_VALUE;
    if (receiver && *receiver && !reflection_is_instance(*receiver, method->holder)) {
        throw_new(thread, ILLEGAL_ARGUMENT, "object is not an instance of declaring class");
        return VOID_VALUE;
    }
    if (receiver)
        target = reflection_select(thread, method, *receiver, true);
    Value result = target ? invoke(thread, method, target, receiver, slot_handle(&arguments[2])) : VOID_VALUE;
    return ref_value(thread->exception ? 0 : box_create(thread, method->return_type, result));
}

BUILTIN(invoke_constructor, "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
        "newInstance0", NULL) {
    Method *constructor = reflection_method_of((Ref)arguments[0]);
    Handle object = handle_new(thread, reflection_allocate(thread, constructor->holder));
    if (*object)
        invoke(thread, constructor, constructor, object, slot_handle(&arguments[1]));
    return ref_value(*object);
}
