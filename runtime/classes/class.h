// Classes, fields and methods, as they are once loaded.
//
// Loading parses a class, loads its supertypes, lays out its fields, builds its dispatch tables and makes its
// mirror. Linking verifies it. All of it lives in the loader's arena, next to a copy of the class file that
// bytecode and attributes point into.
//
// Each class and method has a small id, which indexes the dense tables of the region. What changes as a
// program runs is in those tables, so that the structures here stay clean in a mapped image.
#pragma once

#include "runtime/classes/symbol.h"
#include "runtime/heap/object.h"
#include "runtime/memory/roots.h"

enum {
    ACC_PUBLIC = 0x1,
    ACC_PRIVATE = 0x2,
    ACC_PROTECTED = 0x4,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_SUPER = 0x20,
    ACC_SYNCHRONIZED = 0x20,
    ACC_VOLATILE = 0x40,
    ACC_BRIDGE = 0x40,
    ACC_TRANSIENT = 0x80,
    ACC_VARARGS = 0x80,
    ACC_NATIVE = 0x100,
    ACC_INTERFACE = 0x200,
    ACC_ABSTRACT = 0x400,
    ACC_STRICT = 0x800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

// Points at the attributes_count of a structure in the class file, or is NULL.
typedef const uint8_t *Attributes;

enum {
    FIELD_STABLE = 1 << 0, // @Stable
    FIELD_TRUSTED_FINAL =
        1 << 1, // final, and static or in a record or hidden class: reflection cannot set it
};

struct Field {
    Class *holder;
    const Symbol *name, *descriptor;
    Attributes attributes;
    uint32_t offset; // in the object, or in the mirror if static
    uint16_t access_flags;
    uint8_t flags;
    BasicType type;
};

enum {
    METHOD_CALLER_SENSITIVE = 1 << 0,
    METHOD_HIDDEN = 1 << 1, // @Hidden, or in a hidden class
    METHOD_FORCE_INLINE = 1 << 2,
    METHOD_DONT_INLINE = 1 << 3,
    METHOD_LAMBDA_FORM = 1 << 4, // @LambdaForm.Compiled
    METHOD_SCOPED = 1 << 5,
    METHOD_RESERVED_STACK = 1 << 6,
    METHOD_CHANGES_CURRENT_THREAD = 1 << 7,
    METHOD_CONSTRUCTOR = 1 << 8,
    METHOD_CLASS_INITIALIZER = 1 << 9,
    METHOD_POLYMORPHIC = 1 << 10, // the declaration of a signature polymorphic method
    METHOD_OVERRIDDEN = 1 << 11,  // some loaded class overrides it; set atomically, never cleared
    // Abstract stand-ins in dispatch tables, for a selection that must fail when it is called.
    METHOD_CONFLICT = 1 << 12,     // IncompatibleClassChangeError: several default methods
    METHOD_INACCESSIBLE = 1 << 13, // IllegalAccessError: an interface method's implementation is not public
};

// The primitives of java.lang.invoke, which exist as one made-up native Method per basic signature.
typedef enum __attribute__((packed)) Linker {
    LINKER_NONE,
    LINKER_INVOKE_BASIC,
    LINKER_STATIC,
    LINKER_SPECIAL,
    LINKER_VIRTUAL,
    LINKER_INTERFACE,
    LINKER_NATIVE,
} Linker;

typedef struct ExceptionHandler {
    uint16_t start, end, handler, catch_type; // catch_type is a constant index, or 0 for any
} ExceptionHandler;

enum { NO_DISPATCH_INDEX = -1 };

struct Method {
    Class *holder;
    const Symbol *name, *descriptor;
    const uint8_t *code;             // as in the class file; NULL if native or abstract
    const BasicType *argument_types; // the receiver first
    const ExceptionHandler *handlers;
    Attributes attributes, code_attributes;
    struct DynamicSite *dynamic_sites; // the linked invokedynamic instructions; see jdk/invoke.h
    uint32_t id;                       // never 0
    // In the vtable for a method of a class; in the interface's method table for a method of an interface.
    int32_t dispatch_index;
    uint16_t code_length, max_locals, max_stack, handler_count;
    uint16_t access_flags, flags;
    uint16_t intrinsic;                     // an Intrinsic of jdk/intrinsics.h, or 0
    uint16_t builtin;                       // private to native/
    uint8_t argument_count, argument_slots; // both count the receiver
    BasicType return_type;
    Linker linker;
};

typedef enum __attribute__((packed)) ClassState {
    CLASS_LOADED,
    CLASS_LINKED,
    CLASS_INITIALIZING,
    CLASS_FAILED,
    CLASS_INITIALIZED,
} ClassState;

typedef enum __attribute__((packed)) ClassKind {
    CLASS_KIND_INSTANCE,
    CLASS_KIND_MIRROR,    // java.lang.Class, whose instances carry statics
    CLASS_KIND_LOADER,    // ClassLoader and its subclasses
    CLASS_KIND_REFERENCE, // the subclasses of Reference; see reference_strength
    CLASS_KIND_REFERENCE_ARRAY,
    CLASS_KIND_PRIMITIVE_ARRAY,
    CLASS_KIND_PRIMITIVE,
} ClassKind;

typedef enum __attribute__((packed)) ReferenceStrength {
    REFERENCE_NONE,
    REFERENCE_SOFT,
    REFERENCE_WEAK,
    REFERENCE_FINAL,
    REFERENCE_PHANTOM,
} ReferenceStrength;

enum {
    CLASS_HIDDEN = 1 << 0,
    CLASS_HAS_FINALIZER = 1 << 1, // it has or inherits a finalize() that is not empty
    CLASS_CLONEABLE = 1 << 2,
    CLASS_RECORD = 1 << 3,
    CLASS_HAS_DEFAULT_METHODS = 1 << 4,
    CLASS_PRIVILEGED = 1 << 5,               // of the boot or platform loader, so the JDK's annotations count
    CLASS_INHERITS_DEFAULT_METHODS = 1 << 6, // an interface that it names, or one of theirs, has some
    CLASS_HAS_POLYMORPHIC_METHODS = 1 << 7,  // declared or inherited
    CLASS_TRUSTED = 1 << 8,                  // not verified
    CLASS_SEALED = 1 << 9,
};

enum { CLASS_DISPLAY_SIZE = 8 };

// An entry of a class's open-addressed table of all its interfaces. The search for interface I starts at the
// byte offset (I->id * 8) & interface_mask, steps by 8 under the same mask, and ends at an entry of zeros.
typedef struct InterfaceEntry {
    uint32_t interface; // region offset of the Class
    uint32_t methods;   // region offset of an array of method ids, by dispatch_index
} InterfaceEntry;

// `count` adjacent reference fields.
typedef struct ReferenceRun {
    uint32_t offset, count;
} ReferenceRun;

// The constant pool tags of JVMS 4.4.
typedef enum ConstantTag {
    CONSTANT_UTF8 = 1,
    CONSTANT_INTEGER = 3,
    CONSTANT_FLOAT,
    CONSTANT_LONG,
    CONSTANT_DOUBLE,
    CONSTANT_CLASS,
    CONSTANT_STRING,
    CONSTANT_FIELD,
    CONSTANT_METHOD,
    CONSTANT_INTERFACE_METHOD,
    CONSTANT_NAME_AND_TYPE,
    CONSTANT_METHOD_HANDLE = 15,
    CONSTANT_METHOD_TYPE,
    CONSTANT_DYNAMIC,
    CONSTANT_INVOKE_DYNAMIC,
    CONSTANT_MODULE,
    CONSTANT_PACKAGE,
} ConstantTag;

struct Class {
    const Symbol *name; // as in class files: java/lang/String, [I, and int for a primitive type
    Class *super;       // Object for an interface or array
    Loader *loader;     // the defining loader, never NULL
    Package *package;   // of the element class for an array
    Root mirror;
    Class *component;   // of an array
    Class *array_class; // or NULL if not made yet
    Class **interfaces; // the direct ones
    Field *fields;      // the declared ones, static too, in the class file's order
    Method *methods;    // likewise
    Method *initializer;
    Class *nest_host; // NULL until class_nest_host has found it
    Class *next_in_loader;
    Class *first_subclass, *next_sibling, *previous_sibling; // no interfaces or arrays
    // For an interface: NULL if no loaded class implements it, the interface itself if several unrelated ones
    // do, and otherwise the class that all the others extend.
    Class *implementor;

    const uint8_t *file;              // NULL for an array or primitive type
    const uint32_t *constant_offsets; // from `file` to each constant's tag; 0 for an unusable index
    void **resolved;                  // for each constant, what it has been linked to, or NULL
    Attributes attributes;
    struct ClassFailures *failures; // remembered resolution and initialisation errors
    uint32_t file_length;
    uint32_t static_size; // in bytes; the mirror is this much larger than an instance of Class
    uint32_t vtable_length;
    uint32_t holes[3];              // the offsets of an unused 1, 2 and 4 bytes in an instance, or 0
    ReferenceRun static_references; // in the mirror
    uint16_t constant_count, interface_count, field_count, method_count;
    uint16_t this_index; // of the constant that names the class itself
    uint16_t major_version, minor_version;
    uint16_t access_flags; // as in the class file
    uint16_t modifiers;    // as Class.getModifiers() has them

    // From here on is what compiled code and the collector read.
    const ReferenceRun *reference_runs; // of an instance, inherited ones too; not a Reference's referent
    uint16_t reference_run_count;
    uint16_t flags;
    ClassKind kind;
    ReferenceStrength reference_strength;
    BasicType element_type; // of an array; a primitive class's own type
    // The index of this class in the display of each of its subtypes, or CLASS_DISPLAY_SIZE if it is in none:
    // an interface, a class too deep, or an array of such.
    uint8_t display_index;
    uint32_t id;
    uint32_t instance_size;   // in bytes, a multiple of 8; 0 for an array
    uint32_t interface_table; // region offset of the InterfaceEntry array
    uint32_t interface_mask;
    uint32_t display[CLASS_DISPLAY_SIZE]; // region offsets of the supertypes from Object down, then zeros
    uint32_t vtable[];                    // method ids
};

static inline ClassState *class_state_address(const Class *class) {
    return (ClassState *)region_address(REGION_CLASS_STATES) + class->id;
}

static inline ClassState class_state(const Class *class) {
    return __atomic_load_n(class_state_address(class), __ATOMIC_ACQUIRE);
}

static inline bool class_is_interface(const Class *class) {
    return class->access_flags & ACC_INTERFACE;
}

static inline bool class_is_array(const Class *class) {
    return class->kind == CLASS_KIND_REFERENCE_ARRAY || class->kind == CLASS_KIND_PRIMITIVE_ARRAY;
}

static inline Ref class_mirror(const Class *class) {
    return *class->mirror;
}

// The method ids with which `class` implements `interface`, or NULL if it does not.
static inline const uint32_t *class_interface_methods(const Class *class, const Class *interface) {
    for (uint32_t position = interface->id * sizeof(InterfaceEntry);; position += sizeof(InterfaceEntry)) {
        const InterfaceEntry *entry =
            region_address(class->interface_table + (position & class->interface_mask));
        if (entry->interface == region_offset(interface))
            return region_address(entry->methods);
        if (!entry->interface)
            return NULL;
    }
}

bool class_is_subtype_slow(const Class *class, const Class *target);

static inline bool class_is_subtype(const Class *class, const Class *target) {
    if (LIKELY(target->display_index < CLASS_DISPLAY_SIZE))
        return class->display[target->display_index] == region_offset(target);
    return class == target || class_is_subtype_slow(class, target);
}

// Verifies the class and its supertypes.
bool class_link(Thread *thread, Class *class);
// JVMS 5.5. Returns at once, and cheaply, on the thread that is already initialising the class.
bool class_initialize_slow(Thread *thread, Class *class);

static inline bool class_initialize(Thread *thread, Class *class) {
    return LIKELY(class_state(class) == CLASS_INITIALIZED) || class_initialize_slow(thread, class);
}

Class *class_array_of(Thread *thread, Class *component);
Class *class_primitive(BasicType type); // void too
Class *class_primitive_array(BasicType element);
Class *class_nest_host(Thread *thread, Class *class); // never throws
// The name as Class.getName() gives it. The caller frees it.
char *class_external_name(const Class *class);

// Declared members only; NULL if there is none.
Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor);
Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor);
// The searches of JVMS 5.4.3.2 to 5.4.3.4, through the supertypes, without access checks.
Field *class_find_field(const Class *class, const Symbol *name, const Symbol *descriptor);
Method *class_find_method(const Class *class, const Symbol *name, const Symbol *descriptor);
// What a virtual or interface call of `method` runs for a receiver of `class` (JVMS 5.4.6): perhaps an
// abstract method or stand-in, and NULL if the class does not implement the method's interface.
Method *class_select_method(const Class *class, Method *method);

// The body of the named attribute, or NULL. `length` may be NULL.
const uint8_t *attribute_find(const Class *class, Attributes attributes, const char *name, uint32_t *length);

static inline bool method_is_static(const Method *method) {
    return method->access_flags & ACC_STATIC;
}

static inline Method *method_from_id(uint32_t id) {
    return region_address(((const uint32_t *)region_address(REGION_METHOD_TABLE))[id]);
}

// The slot through which mapped code calls a method.
static inline const void **method_entry(const Method *method) {
    return (const void **)region_address(REGION_METHOD_ENTRIES) + method->id;
}

// What that slot holds while the method has no compiled code. The compiler puts the bridge to the interpreter
// at this address before any mapped code runs.
static inline const void *method_interpreter_entry(void) {
    return region_address(REGION_IMAGE_CODE);
}

// A native method of `holder` that no class file declares, with an id and its argument types filled in.
Method *method_create_synthetic(Class *holder, const Symbol *name, const Symbol *descriptor,
                                uint16_t access_flags);
// The source line, or -1.
int method_line_number(const Method *method, uint32_t bci);
// As in HotSpot's messages: "void a.B.run(int, java.lang.String)". The caller frees it.
char *method_external_name(const Method *method);
