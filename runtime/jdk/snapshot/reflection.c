// Reflection, prepared ahead of time. The first call or access through a reflective member builds a method
// handle and spins classes for its shape, which costs far more than the call itself.
//
// What a run has used is read off the caches that the library keeps in each Class. A use is one number:
//
//     bits 0-2  the cache: declared methods, public fields, and so on
//     bit  3    the field's accessor that skips access checks
//     bits 4-   0 for the cache itself, or the position of a member in it plus 1, for that member's accessor
#include "runtime/jdk/snapshot/state.h"

#include "runtime/interpreter/interpreter.h"

enum { CACHE_MASK = 7, USE_OVERRIDE = 8, MEMBER_SHIFT = 4 };

typedef struct Accessor {
    const char *field, *acquire, *descriptor;
} Accessor;

static const Accessor method_accessors[2] = {
    {"methodAccessor", "acquireMethodAccessor", "()Ljdk/internal/reflect/MethodAccessor;"}};
static const Accessor constructor_accessors[2] = {
    {"constructorAccessor", "acquireConstructorAccessor", "()Ljdk/internal/reflect/ConstructorAccessor;"}};
static const Accessor field_accessors[2] = {
    {"fieldAccessor", "acquireFieldAccessor", "()Ljdk/internal/reflect/FieldAccessor;"},
    {"overrideFieldAccessor", "acquireOverrideFieldAccessor", "()Ljdk/internal/reflect/FieldAccessor;"}};

#define METHODS "[Ljava/lang/reflect/Method;"
#define FIELDS "[Ljava/lang/reflect/Field;"
#define CONSTRUCTORS "[Ljava/lang/reflect/Constructor;"

// The order is part of the profile format.
static const struct {
    const char *field, *fill, *descriptor;
    bool public_only;
    const Accessor *accessors;
} caches[CACHE_MASK + 1] = {
    {"declaredMethods", "privateGetDeclaredMethods", "(Z)" METHODS, false, method_accessors},
    {"declaredPublicMethods", "privateGetDeclaredMethods", "(Z)" METHODS, true, method_accessors},
    {"publicMethods", "privateGetPublicMethods", "()" METHODS, true, NULL},
    {"declaredFields", "privateGetDeclaredFields", "(Z)" FIELDS, false, field_accessors},
    {"declaredPublicFields", "privateGetDeclaredFields", "(Z)" FIELDS, true, field_accessors},
    {"publicFields", "privateGetPublicFields", "()" FIELDS, true, NULL},
    {"declaredConstructors", "privateGetDeclaredConstructors", "(Z)" CONSTRUCTORS, false,
     constructor_accessors},
    {"publicConstructors", "privateGetDeclaredConstructors", "(Z)" CONSTRUCTORS, true, constructor_accessors},
};

void snapshot_for_each_reflective_use(const Class *class, void (*visit)(uint32_t use, void *context),
                                      void *context) {
    Ref reference = named_get(class_mirror(class), "reflectionData");
    Ref data = reference ? named_get(reference, "referent") : 0;
    for (uint32_t cache = 0; data && cache < COUNT_OF(caches); cache++) {
        Ref members = named_get(data, caches[cache].field);
        if (!members)
            continue;
        visit(cache, context);
        const Accessor *accessors = caches[cache].accessors;
        for (int32_t i = 0; accessors && i < array_length(members); i++)
            for (uint32_t kind = 0; kind < 2 && accessors[kind].field; kind++)
                if (named_get(ARRAY_DATA(Ref, members)[i], accessors[kind].field))
                    visit((uint32_t)(i + 1) << MEMBER_SHIFT | kind * USE_OVERRIDE | cache, context);
    }
}

// Making an accessor initialises the member's class, so a class that must wait is passed off as initialised
// meanwhile. Its accessor is then taken back, and only keeps the classes that were spun for it alive.
static void make_accessor(Thread *thread, Class *class, Ref member, const Accessor *accessor) {
    HANDLE_SCOPE(thread);
    Handle kept = handle_new(thread, member);
    ClassState state = class_state(class);
    // The library may need one of its own classes for real while it makes the accessor.
    if (state == CLASS_LOADED || (state != CLASS_INITIALIZED && class->loader == loader_boot()))
        return;
    *class_state_address(class) = CLASS_INITIALIZED;
    Ref made =
        call_java(thread, named_method(object_class(member), accessor->acquire, accessor->descriptor), member)
            .ref;
    *class_state_address(class) = state;
    if (state != CLASS_INITIALIZED && made) {
        root_create(arena_permanent(), made);
        named_set(*kept, accessor->field, 0);
    }
}

void snapshot_prepare_reflective_use(Thread *thread, Class *class, uint32_t use) {
    uint32_t cache = use & CACHE_MASK, member = use >> MEMBER_SHIFT;
    Ref mirror = class_mirror(class);
    Method *fill = named_method(object_class(mirror), caches[cache].fill, caches[cache].descriptor);
    Ref members = call_java(thread, fill, mirror, caches[cache].public_only).ref;
    const Accessor *accessors = caches[cache].accessors;
    const Accessor *accessor = accessors ? &accessors[(use & USE_OVERRIDE) != 0] : NULL;
    if (members && member && member <= (uint32_t)array_length(members) && accessor && accessor->field)
        make_accessor(thread, class, ARRAY_DATA(Ref, members)[member - 1], accessor);
    thread->exception = 0;
}
