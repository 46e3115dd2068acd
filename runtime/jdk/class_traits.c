// The JDK's annotations, and the classes that the collector and the linker treat specially.
#include "runtime/jdk/class_traits.h"

#include "runtime/classes/internal.h"
#include "runtime/jdk/intrinsics.h"

#include <string.h>

typedef struct Annotation {
    char descriptor[54];
    uint16_t flag;
} Annotation;

static const Annotation method_annotations[] = {
    {"Ljdk/internal/vm/annotation/ForceInline;", METHOD_FORCE_INLINE},
    {"Ljdk/internal/vm/annotation/Hidden;", METHOD_HIDDEN},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", METHOD_LAMBDA_FORM},
    {"Ljdk/internal/vm/annotation/DontInline;", METHOD_DONT_INLINE},
    {"Ljdk/internal/reflect/CallerSensitive;", METHOD_CALLER_SENSITIVE},
    {"Ljdk/internal/misc/ScopedMemoryAccess$Scoped;", METHOD_SCOPED},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", METHOD_RESERVED_STACK},
    {"Ljdk/internal/vm/annotation/ChangesCurrentThread;", METHOD_CHANGES_CURRENT_THREAD},
    {"Ljava/lang/invoke/MethodHandle$PolymorphicSignature;", METHOD_POLYMORPHIC},
};

static const Annotation field_annotations[] = {{"Ljdk/internal/vm/annotation/Stable;", FIELD_STABLE}};

static const struct {
    char name[32];
    ClassKind kind;
    ReferenceStrength strength;
    uint16_t flags;
} special_classes[] = {
    {"java/lang/Class", CLASS_KIND_MIRROR, REFERENCE_NONE, 0},
    {"java/lang/ClassLoader", CLASS_KIND_LOADER, REFERENCE_NONE, 0},
    {"java/lang/Cloneable", CLASS_KIND_INSTANCE, REFERENCE_NONE, CLASS_CLONEABLE},
    {"java/lang/invoke/MethodHandle", CLASS_KIND_INSTANCE, REFERENCE_NONE, CLASS_HAS_POLYMORPHIC_METHODS},
    {"java/lang/invoke/VarHandle", CLASS_KIND_INSTANCE, REFERENCE_NONE, CLASS_HAS_POLYMORPHIC_METHODS},
    {"java/lang/ref/SoftReference", CLASS_KIND_REFERENCE, REFERENCE_SOFT, 0},
    {"java/lang/ref/WeakReference", CLASS_KIND_REFERENCE, REFERENCE_WEAK, 0},
    {"java/lang/ref/FinalReference", CLASS_KIND_REFERENCE, REFERENCE_FINAL, 0},
    {"java/lang/ref/PhantomReference", CLASS_KIND_REFERENCE, REFERENCE_PHANTOM, 0},
};

// The format check leaves annotations alone, so these stop at `end` whatever the bytes say.
enum { MAXIMUM_NESTING = 32 };
static const uint8_t *skip_annotation(const uint8_t *at, const uint8_t *end, unsigned depth);

static const uint8_t *skip_element(const uint8_t *at, const uint8_t *end, unsigned depth) {
    if (end - at < 3 || depth > MAXIMUM_NESTING)
        return end;
    if (*at == '@')
        return skip_annotation(at + 1, end, depth + 1);
    if (*at == 'e')
        return end - at < 5 ? end : at + 5;
    unsigned count = *at == '[' ? read_u16(at + 1) : 0;
    for (at += 3; count && at < end; count--)
        at = skip_element(at, end, depth + 1);
    return at;
}

static const uint8_t *skip_annotation(const uint8_t *at, const uint8_t *end, unsigned depth) {
    if (end - at < 4)
        return end;
    unsigned count = read_u16(at + 2);
    for (at += 4; count && end - at >= 2; count--)
        at = skip_element(at + 2, end, depth);
    return at;
}

static uint16_t read_annotations(const Class *class, const uint8_t *body, const Annotation *known,
                                 size_t count) {
    const uint8_t *end = body + read_u32(body - 4);
    uint16_t flags = 0;
    for (const uint8_t *at = body + 2; end - at >= 4; at = skip_annotation(at, end, 0)) {
        if (constant_tag(class, read_u16(at)) != CONSTANT_UTF8)
            break;
        Text type = constant_raw_text(class, read_u16(at));
        for (size_t i = 0; i < count; i++)
            if (text_is(type, known[i].descriptor))
                flags |= known[i].flag;
    }
    return flags;
}

uint16_t traits_of_method_annotations(const Class *class, const uint8_t *annotations) {
    return read_annotations(class, annotations, method_annotations, COUNT_OF(method_annotations));
}

uint8_t traits_of_field_annotations(const Class *class, const uint8_t *annotations) {
    return (uint8_t)read_annotations(class, annotations, field_annotations, COUNT_OF(field_annotations));
}

static void set_intrinsic(Method *method) {
    method->intrinsic = intrinsic_find(method);
    if (method->intrinsic >= INTRINSIC_SINE && method->intrinsic <= INTRINSIC_POWER)
        method->code = NULL; // see math_functions.h
}

void traits_classify(Class *class) {
    for (size_t i = 0; i < COUNT_OF(special_classes); i++) {
        if (strcmp(class->name->text, special_classes[i].name) == 0) {
            class->kind = special_classes[i].kind;
            class->reference_strength = special_classes[i].strength;
            class->flags |= special_classes[i].flags;
        }
    }
    if (intrinsics_may_apply(class))
        for (unsigned i = 0; i < class->method_count; i++)
            set_intrinsic(&class->methods[i]);
}

bool traits_is_contended(const Class *class) {
    static const Annotation contended = {"Ljdk/internal/vm/annotation/Contended;", true};
    if (!(class->flags & CLASS_PRIVILEGED))
        return false;
    const uint8_t *annotations = attribute_find(class, class->attributes, "RuntimeVisibleAnnotations", NULL);
    return annotations && read_annotations(class, annotations, &contended, 1);
}

bool traits_is_referent(const Field *field) {
    return text_is(symbol_text(field->name), "referent") &&
           text_is(symbol_text(field->holder->name), "java/lang/ref/Reference");
}
