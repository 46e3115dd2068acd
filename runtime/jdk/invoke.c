// Linking through the library: constants that are objects, invokedynamic, and polymorphic calls.
//
// Threads may link the same thing at once. The first result to be published wins, and the others are dropped
// (JVMS 5.4.3.6).
#include "runtime/jdk/invoke.h"

#include "runtime/base/spans.h"
#include "runtime/classes/constants.h"
#include "runtime/classes/descriptor.h"
#include "runtime/classes/loader.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/member_name.h"
#include "runtime/jdk/members.h"
#include "runtime/jdk/reflection.h"
#include "runtime/jdk/strings.h"
#include "runtime/threads/thread.h"

#define NATIVES "java/lang/invoke/MethodHandleNatives"
#define OBJECT "Ljava/lang/Object;"
#define CLASS "Ljava/lang/Class;"
#define MEMBER "(" CLASS "I" CLASS "Ljava/lang/String;" OBJECT
#define BOOTSTRAP "(" OBJECT OBJECT OBJECT OBJECT OBJECT

static JDK_METHOD(find_method_type, NATIVES, "findMethodHandleType",
                  "(" CLASS "[" CLASS ")Ljava/lang/invoke/MethodType;");
static JDK_METHOD(link_handle_constant, NATIVES, "linkMethodHandleConstant",
                  MEMBER ")Ljava/lang/invoke/MethodHandle;");
static JDK_METHOD(link_method, NATIVES, "linkMethod", MEMBER "[" OBJECT ")Ljava/lang/invoke/MemberName;");
static JDK_METHOD(link_call_site, NATIVES, "linkCallSite",
                  BOOTSTRAP "[" OBJECT ")Ljava/lang/invoke/MemberName;");
static JDK_METHOD(link_dynamic_constant, NATIVES, "linkDynamicConstant", BOOTSTRAP ")" OBJECT);

static pthread_mutex_t sites_lock = PTHREAD_MUTEX_INITIALIZER;

// Each of these returns a handle in the caller's scope, or NULL after an exception.
static Handle hold(Thread *thread, Ref ref) {
    return thread->exception ? NULL : handle_new(thread, ref);
}

static Handle new_array(Thread *thread, Class *component, int32_t length) {
    Class *array_class = class_array_of(thread, component);
    return array_class ? hold(thread, heap_new_array(thread, array_class, length)) : NULL;
}

// The MethodType of a method descriptor, or the Class of a field's.
static Handle type_object(Thread *thread, const Class *from, const Symbol *descriptor) {
    const char *text = descriptor->text;
    if (*text != '(') {
        const Class *class = descriptor_load_class(thread, from->loader, text);
        return class ? class->mirror : NULL;
    }
    int32_t count = 0;
    for (const char *parameter = text + 1; *parameter != ')'; parameter = descriptor_skip(parameter))
        count++;
    Handle parameters = new_array(thread, jdk_class_class, count);
    if (!parameters)
        return NULL;
    text++;
    for (int32_t i = 0; i < count; i++, text = descriptor_skip(text)) {
        const Class *class = descriptor_load_class(thread, from->loader, text);
        if (!class)
            return NULL;
        array_set_ref(*parameters, i, class_mirror(class));
    }
    const Class *result = descriptor_load_class(thread, from->loader, text + 1);
    return result ? hold(thread, call_java(thread, find_method_type, class_mirror(result), *parameters).ref)
                  : NULL;
}

typedef struct NameAndType {
    Handle name, type;
} NameAndType;

static bool name_and_type(Thread *thread, const Class *from, MemberConstant member, NameAndType *objects) {
    objects->type = type_object(thread, from, member.descriptor);
    objects->name = objects->type ? hold(thread, string_intern_symbol(thread, member.name)) : NULL;
    return objects->name;
}

static Handle method_handle(Thread *thread, Class *from, unsigned index) {
    const uint8_t *data = constant_data(from, index);
    MemberConstant member = constant_member(from, read_u16(data + 1));
    const Class *owner = resolve_class(thread, from, member.owner);
    NameAndType objects;
    if (!owner || !name_and_type(thread, from, member, &objects))
        return NULL;
    return hold(thread, call_java(thread, link_handle_constant, class_mirror(from), data[0],
                                  class_mirror(owner), *objects.name, *objects.type)
                            .ref);
}

static Handle bootstrap_argument(Thread *thread, Class *from, unsigned index) {
    static const BasicType number_types[] = {
        [CONSTANT_INTEGER] = TYPE_INT, TYPE_FLOAT, TYPE_LONG, TYPE_DOUBLE};
    ConstantTag tag = constant_tag(from, index);
    if (tag > CONSTANT_DOUBLE)
        return invoke_resolve_constant(thread, from, index);
    return hold(thread, box_create(thread, number_types[tag], constant_number(from, index)));
}

// The library takes null for none, and is quickest if a single one that cannot be mistaken comes bare.
static Handle bootstrap_arguments(Thread *thread, Class *from, const uint8_t *bootstrap) {
    int32_t count = read_u16(bootstrap + 2);
    Handle array = count ? new_array(thread, jdk_object_class, count) : handle_new(thread, 0);
    for (int32_t i = 0; array && i < count; i++) {
        Handle argument = bootstrap_argument(thread, from, read_u16(bootstrap + 4 + 2 * (size_t)i));
        if (!argument || (count == 1 && *argument && !class_is_array(object_class(*argument))))
            return argument;
        array_set_ref(*array, i, *argument);
    }
    return array;
}

// Runs the bootstrap method of a Dynamic or InvokeDynamic constant. Only the second has an appendix.
static Handle run_bootstrap(Thread *thread, Class *from, unsigned index, const Ref *appendix_box) {
    MemberConstant member = constant_member(from, index);
    const uint8_t *bootstrap = constant_bootstrap_method(from, member.owner);
    Root handle = invoke_resolve_constant(thread, from, read_u16(bootstrap));
    NameAndType objects;
    if (!handle || !name_and_type(thread, from, member, &objects))
        return NULL;
    Handle arguments = bootstrap_arguments(thread, from, bootstrap);
    if (!arguments)
        return NULL;
    return hold(thread,
                call_java(thread, appendix_box ? link_call_site : link_dynamic_constant, class_mirror(from),
                          *handle, *objects.name, *objects.type, *arguments, handle_ref(appendix_box))
                    .ref);
}

static Handle make_constant(Thread *thread, Class *from, unsigned index) {
    switch (constant_tag(from, index)) {
    case CONSTANT_STRING: return hold(thread, string_intern_constant(thread, from, index));
    case CONSTANT_METHOD_TYPE: return type_object(thread, from, constant_text(from, index));
    case CONSTANT_METHOD_HANDLE: return method_handle(thread, from, index);
    default: return run_bootstrap(thread, from, index, NULL);
    }
}

// Returns what the constant is linked to from now on.
static void *publish(Class *from, unsigned index, void *result) {
    void *winner = NULL;
    return __atomic_compare_exchange_n(&from->resolved[index], &winner, result, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE)
               ? result
               : winner;
}

Root invoke_resolve_constant(Thread *thread, Class *from, unsigned index) {
    if (constant_tag(from, index) == CONSTANT_CLASS) {
        const Class *class = resolve_class(thread, from, index);
        return class ? class->mirror : NULL;
    }
    Root root = __atomic_load_n(&from->resolved[index], __ATOMIC_ACQUIRE);
    if (root || !thread || resolve_repeat_failure(thread, from, index))
        return root;
    HANDLE_SCOPE(thread);
    Handle value = make_constant(thread, from, index);
    if (!value) {
        resolve_remember_failure(thread, from, index);
        return NULL;
    }
    root = root_create(from->loader->arena, *value);
    Root winner = publish(from, index, root);
    if (winner != root)
        root_release(root);
    return winner;
}

static DynamicSite *site_create(const Class *from, Method *adapter, Ref appendix) {
    DynamicSite *site = arena_allocate_cold(from->loader->arena, sizeof *site);
    site->adapter = adapter;
    loader_keep_alive(from->loader, adapter->holder);
    site->appendix = appendix ? root_create(from->loader->arena, appendix) : NULL;
    return site;
}

static bool site_to_link(const DynamicSite *site, CallLink *link) {
    if (site)
        *link = (CallLink){.method = site->adapter,
                           .named_class = site->adapter->holder,
                           .appendix = site->appendix,
                           .index = NO_DISPATCH_INDEX,
                           .dispatch = DISPATCH_DIRECT};
    return site;
}

// A site for the adapter that the library has returned, initialised so that calls need no check.
static DynamicSite *site_from_adapter(Thread *thread, const Class *from, const Ref *member,
                                      const Ref *appendix_box) {
    if (!member || !class_initialize(thread, member_name_method(*member)->holder))
        return NULL;
    return site_create(from, member_name_method(*member), ARRAY_DATA(Ref, *appendix_box)[0]);
}

static DynamicSite *site_find(const Method *method, uint32_t bci) {
    DynamicSite *site = __atomic_load_n(&method->dynamic_sites, __ATOMIC_ACQUIRE);
    while (site && site->bci != bci)
        site = site->next;
    return site;
}

bool invoke_resolve_dynamic(Thread *thread, Method *from, uint32_t bci, CallLink *link) {
    DynamicSite *site = site_find(from, bci);
    Class *class = from->holder;
    uint64_t key = (uint64_t)from->id << 16 | bci;
    if (site || !thread || resolve_repeat_failure(thread, class, key))
        return site_to_link(site, link);

    SPAN(SPAN_CALL_SITE, class->name->text);
    HANDLE_SCOPE(thread);
    Handle appendix_box = new_array(thread, jdk_object_class, 1);
    Handle member =
        appendix_box ? run_bootstrap(thread, class, read_u16(from->code + bci + 1), appendix_box) : NULL;
    site = site_from_adapter(thread, class, member, appendix_box);
    if (!site) {
        resolve_remember_failure(thread, class, key);
        return false;
    }
    pthread_mutex_lock(&sites_lock);
    if (!site_find(from, bci)) {
        site->bci = bci;
        site->next = from->dynamic_sites;
        __atomic_store_n(&from->dynamic_sites, site, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&sites_lock);
    return site_to_link(site_find(from, bci), link);
}

static DynamicSite *link_adapter(Thread *thread, Class *from, MemberConstant constant, const Class *owner) {
    SPAN(SPAN_CALL_SITE, from->name->text);
    HANDLE_SCOPE(thread);
    NameAndType objects;
    Handle appendix_box = new_array(thread, jdk_object_class, 1);
    if (!appendix_box || !name_and_type(thread, from, constant, &objects))
        return NULL;
    Ref member = call_java(thread, link_method, class_mirror(from), REF_INVOKE_VIRTUAL, class_mirror(owner),
                           *objects.name, *objects.type, *appendix_box)
                     .ref;
    return site_from_adapter(thread, from, hold(thread, member), appendix_box);
}

bool invoke_resolve_polymorphic(Thread *thread, Class *from, unsigned index, Method *declared,
                                CallLink *link) {
    DynamicSite *site = __atomic_load_n(&from->resolved[index], __ATOMIC_ACQUIRE);
    if (site)
        return site_to_link(site, link);
    MemberConstant constant = constant_member(from, index);
    Method *linker = linker_for(declared, constant.descriptor->text);
    if (linker)
        site = site_create(from, linker, 0);
    else if (thread)
        site = link_adapter(thread, from, constant, declared->holder);
    return site && site_to_link(publish(from, index, site), link);
}
