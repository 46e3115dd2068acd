// The linkers: invokeBasic and linkTo*. One made-up method serves every call with the same basic signature,
// in which each reference is an Object and each narrow type an int.
#include "runtime/classes/descriptor.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/invoke.h"
#include "runtime/jdk/member_name.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"
#include "runtime/threads/thread.h"

#include <string.h>

JDK_FIELD(method_handle_form_field, "java/lang/invoke/MethodHandle", "form", "Ljava/lang/invoke/LambdaForm;");
JDK_FIELD(lambda_form_entry_field, "java/lang/invoke/LambdaForm", "vmentry", "Ljava/lang/invoke/MemberName;");

typedef struct LinkerEntry {
    struct LinkerEntry *next;
    Method *method;
} LinkerEntry;

enum { BUCKET_COUNT = 256 };

static SAVED LinkerEntry **buckets;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Linker linker_named(const char *name) {
    static const char names[][16] = {
        [LINKER_INVOKE_BASIC] = "invokeBasic",  [LINKER_STATIC] = "linkToStatic",
        [LINKER_SPECIAL] = "linkToSpecial",     [LINKER_VIRTUAL] = "linkToVirtual",
        [LINKER_INTERFACE] = "linkToInterface", [LINKER_NATIVE] = "linkToNative"};
    for (size_t linker = LINKER_INVOKE_BASIC; linker < COUNT_OF(names); linker++)
        if (strcmp(name, names[linker]) == 0)
            return (Linker)linker;
    return LINKER_NONE;
}

static const Symbol *basic_descriptor(const char *descriptor) {
    static const char object[] = "Ljava/lang/Object;";
    AUTO_FREE char *basic = allocate_zeroed(strlen(descriptor) * sizeof object);
    char *end = basic;
    while (*descriptor) {
        if (*descriptor == '(' || *descriptor == ')') {
            *end++ = *descriptor++;
            continue;
        }
        if (descriptor_type(descriptor) == TYPE_REFERENCE)
            end = stpcpy(end, object);
        else
            *end++ = (char)(strchr("ZBCS", *descriptor) ? 'I' : *descriptor);
        descriptor = descriptor_skip(descriptor);
    }
    return symbol_of(basic);
}

Method *linker_for(const Method *declared, const char *descriptor) {
    Linker linker = linker_named(declared->name->text);
    if (linker == LINKER_NONE)
        return NULL;
    const Symbol *basic = basic_descriptor(descriptor);
    pthread_mutex_lock(&lock);
    if (!buckets)
        buckets = arena_allocate_cold(arena_permanent(), BUCKET_COUNT * sizeof(LinkerEntry *));
    LinkerEntry **link = &buckets[(basic->hash + linker) % BUCKET_COUNT];
    while (*link && ((*link)->method->linker != linker || (*link)->method->descriptor != basic))
        link = &(*link)->next;
    if (!*link) {
        uint16_t access = ACC_NATIVE | ACC_SYNTHETIC | ACC_FINAL | (declared->access_flags & ACC_STATIC);
        Method *method = method_create_synthetic(declared->holder, declared->name, basic, access);
        method->linker = linker;
        method->flags |= METHOD_HIDDEN | METHOD_LAMBDA_FORM;
        *link = arena_allocate_cold(arena_permanent(), sizeof **link);
        (*link)->method = method;
    }
    Method *method = (*link)->method;
    pthread_mutex_unlock(&lock);
    return method;
}

Method *invoke_follow_linker(Thread *thread, const Method *linker, const uint64_t *arguments) {
    Ref receiver = (Ref)arguments[0];
    if (linker->linker != LINKER_STATIC && !receiver) {
        throw_null_pointer(thread);
        return NULL;
    }
    if (linker->linker == LINKER_INVOKE_BASIC) {
        Ref form = object_get_ref(receiver, method_handle_form_field);
        return member_name_method(object_get_ref(form, lambda_form_entry_field));
    }
    Ref member = (Ref)arguments[linker->argument_slots - 1];
    int32_t index = OBJECT_FIELD(int32_t, member, member_name_index_field);
    if (linker->linker == LINKER_STATIC || linker->linker == LINKER_SPECIAL || index < 0)
        return member_name_method(member);
    const Class *class = object_class(receiver);
    if (linker->linker == LINKER_VIRTUAL)
        return method_from_id(class->vtable[index]);
    const Class *interface = mirror_class(object_get_ref(member, member_name_class_field));
    const uint32_t *methods = class_interface_methods(class, interface);
    if (!methods) {
        throw_not_implemented(thread, class, interface);
        return NULL;
    }
    return method_from_id(methods[index]);
}
