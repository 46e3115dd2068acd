// What the files that build classes share. Nothing outside runtime/classes, the verifier and the JDK's side
// of class loading should need it.
#pragma once

#include "runtime/classes/constants.h"
#include "runtime/classes/loader.h"
#include "runtime/classes/names.h"
#include "runtime/classes/pools.h"
#include "runtime/threads/thread.h"

// The major versions at which the rules change.
enum {
    JAVA_1 = 45,
    JAVA_1_4 = 48,
    JAVA_5 = 49,
    JAVA_6 = 50,
    JAVA_7 = 51,
    JAVA_8 = 52,
    JAVA_9 = 53,
    JAVA_11 = 55,
    JAVA_12 = 56,
    JAVA_16 = 60,
    JAVA_17 = 61,
    JAVA_25 = 69
};

// Guards changes to dictionaries, constraints, ids, the hierarchy and the loaders' lists. Never held across a
// safepoint, so the collector changes these without it.
extern pthread_mutex_t classes_lock;

static inline Text symbol_text(const Symbol *symbol) {
    return (Text){symbol->text, symbol->length};
}

// A Utf8 constant, without interning it.
static inline Text constant_raw_text(const Class *class, unsigned index) {
    const uint8_t *data = constant_data(class, index);
    return (Text){(const char *)data + 2, read_u16(data)};
}

static inline Text constant_raw_class_name(const Class *class, unsigned index) {
    return constant_raw_text(class, read_u16(constant_data(class, index)));
}

// The size of what follows a constant's tag, without a Utf8's text; 0 for a tag that no class may hold.
unsigned constant_size(unsigned tag);

// Whether it takes part in selection.
static inline bool method_is_virtual(const Method *method) {
    return !(method->access_flags & (ACC_STATIC | ACC_PRIVATE)) &&
           !(method->flags & (METHOD_CONSTRUCTOR | METHOD_CLASS_INITIALIZER));
}

static inline bool method_is_stand_in(const Method *method) {
    return method->flags & (METHOD_CONFLICT | METHOD_INACCESSIBLE);
}

// Steps through all the interfaces of a class. Start with `position` 0; NULL ends it.
Class *class_next_interface(const Class *class, uint32_t *position);
#define FOR_EACH_INTERFACE(interface, class) \
    for (uint32_t interface##_position = 0, interface##_once = 1; interface##_once; interface##_once = 0) \
        for (Class * interface; ((interface) = class_next_interface(class, &interface##_position));)

// Of interface methods with one signature, picks the only maximally specific one that is not abstract, or
// else any maximally specific one. `is_conflict` says whether several are not abstract.
Method *method_most_specific(Method *const *candidates, size_t count, bool *is_conflict);
Method *class_find_interface_method(const Class *class, const Symbol *name, const Symbol *descriptor,
                                    bool *is_conflict);
// "class", "abstract class" or "interface".
const char *class_kind_word(const Class *class);
// As method_external_name; `holder` may be NULL.
char *method_signature_text(const Class *holder, const Symbol *name, const Symbol *descriptor);

// format.c. Throws ClassFormatError or UnsupportedClassVersionError. `name` may be NULL.
bool format_check(Thread *thread, const uint8_t *bytes, size_t length, const Symbol *name);
// The first major version in which an attribute of this name counts.
unsigned attribute_first_version(const char *name);

// parser.c, for well-formed files. The first reads up to the interfaces, and returns where the index of the
// superclass is. The second reads all that follows the interfaces.
const uint8_t *parse_constants(Class *draft, const uint8_t *bytes, size_t length);
void parse_members(Class *draft, const uint8_t *at);
// Fills in the argument counts and the return type, and the argument types too if `types` is not NULL.
void method_read_descriptor(Method *method, BasicType *types);

// layout.c. The offsets of static fields count from 0 until layout_place_statics moves them into the mirror.
void layout_fields(Class *draft);
void layout_place_statics(Class *class, uint32_t start);

// dispatch.c. Makes the class of a draft, with its ids, display and dispatch tables. Adds each Method that it
// overrides to `changes`.
typedef VECTOR(const void *) HierarchyChanges;
Class *dispatch_complete(Thread *thread, Class *draft, HierarchyChanges *changes);

// hierarchy.c. The first enters the class in its loader's list and its supertypes, and reports the changes.
void hierarchy_add(Thread *thread, Class *class, HierarchyChanges *changes);
void hierarchy_remove(Class *class);

// ids.c. The class's own id and its methods'.
void ids_assign(Class *class, ClassState state);
void ids_release(const Loader *loader);

// arrays.c
void primitives_create(Thread *thread);

// access.c. With a NULL thread these only answer, and fail when they would have to load a class.
bool access_check_class(Thread *thread, const Class *from, const Class *target);
bool access_check_field(Thread *thread, Class *from, const Class *owner, const Field *field);
bool access_check_method(Thread *thread, Class *from, const Class *owner, const Method *method);
bool access_check_supertype(Thread *thread, const Class *draft, const Class *super, bool is_interface);

// constraints.c. The first three impose constraints, and throw LinkageError unless the thread is NULL.
bool constraints_add_field(Thread *thread, const Class *from, const Field *field);
bool constraints_add_method(Thread *thread, const Class *from, const Method *method);
bool constraints_add_overrides(Thread *thread, const Class *class);
// Holding classes_lock: the class that the constraints demand of the loader for this name, or NULL.
Class *constraints_demand(const Loader *loader, const Symbol *name);
void constraints_remove(const Loader *loader);

// failures.c. The error that is the cause when a class is used after its initialiser has failed.
void failures_keep_initializer_error(Class *class, Ref error);
Ref failures_initializer_error(const Class *class);

// loader.c
Loader *loader_create(Ref object, bool is_builtin, bool is_privileged); // holding classes_lock
Loader *loader_create_private(Loader *host);
// Enters a class in the dictionary, and returns what is there then. A second definition throws, unless it is
// only the boot loader's race with itself.
Class *loader_record(Thread *thread, Loader *loader, Class *class, bool is_definition);
void loader_throw_duplicate(Thread *thread, const Loader *loader, const Class *existing);
// define.c
Class *define_boot_class(Thread *thread, const Symbol *name, const uint8_t *bytes, size_t length);
