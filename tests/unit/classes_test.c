// The invariants of loaded classes, checked over all that a boot loads, and what the compiler asks of them.
#include "runtime/classes/bytecode.h"
#include "runtime/classes/internal.h"
#include "runtime/classes/resolve.h"
#include "runtime/hooks.h"
#include "runtime/jdk/class_traits.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/intrinsics.h"
#include "runtime/verifier/verifier.h"
#include "tests/unit/unit.h"

#include <string.h>

#define FOR_EACH_BOOT_CLASS(class) \
    for (Class *class = loader_boot()->classes; class; class = class->next_in_loader)

static Class *load(Thread *thread, const char *name) {
    return loader_load(thread, loader_boot(), symbol_of(name));
}

static bool is_in_reference_run(const Class *class, uint32_t offset) {
    for (unsigned i = 0; i < class->reference_run_count; i++)
        if (offset - class->reference_runs[i].offset < class->reference_runs[i].count * sizeof(Ref))
            return true;
    return false;
}

static bool has_sound_layout(const Class *class) {
    AUTO_FREE char *used = allocate_zeroed(class->instance_size);
    size_t total = OBJECT_HEADER_SIZE;
    for (const Class *owner = class; owner; owner = owner->super) {
        for (const Field *field = owner->fields; field < owner->fields + owner->field_count; field++) {
            size_t size = 1U << type_size_shift(field->type);
            if (field->access_flags & ACC_STATIC)
                continue;
            bool is_strong = field->type == TYPE_REFERENCE && !field_is_referent(field);
            if (field->offset % size || field->offset < OBJECT_HEADER_SIZE ||
                field->offset + size > class->instance_size || memchr(used + field->offset, 1, size) ||
                is_in_reference_run(class, field->offset) != is_strong)
                return false;
            memset(used + field->offset, 1, size);
            total += size;
        }
    }
    // Less than a word is lost, besides injected fields.
    return traits_is_contended(class) || class->instance_size < total + 8 + 2 * sizeof(uint32_t);
}

UNIT_VM_TEST(fields_are_aligned_disjoint_and_dense) {
    FOR_EACH_BOOT_CLASS(class) {
        if (class->file)
            CU_ASSERT(has_sound_layout(class));
    }
}

UNIT_VM_TEST(a_contended_class_has_a_cache_line_to_itself) {
    const Class *cell = load(thread, "java/util/concurrent/atomic/Striped64$Cell");
    const Field *value = class_declared_field(cell, symbol_of("value"), symbol_of("J"));
    CU_ASSERT(value->offset >= 64 && cell->instance_size - value->offset >= 64);
}

// The rules of JVMS 6.5 for checkcast, with no tables.
static bool is_subtype_by_search(const Class *class, const Class *target) {
    if (class == target ||
        (class->component && target->component && is_subtype_by_search(class->component, target->component)))
        return true;
    for (unsigned i = 0; i < class->interface_count; i++)
        if (is_subtype_by_search(class->interfaces[i], target))
            return true;
    return class->super && is_subtype_by_search(class->super, target);
}

UNIT_VM_TEST(the_tables_agree_with_the_rules_for_subtypes) {
    load(thread, "[[[[[[[[[Ljava/util/LinkedList;");
    load(thread, "[[[[[[[[[Ljava/util/Deque;");
    load(thread, "[[[[[[[[[I");
    load(thread, "[[[Ljava/nio/channels/ClosedByInterruptException;");
    int wrong = 0;
    FOR_EACH_BOOT_CLASS(class) {
        FOR_EACH_BOOT_CLASS(target) {
            wrong += class_is_subtype(class, target) != is_subtype_by_search(class, target);
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

UNIT_VM_TEST(interface_tables_agree_with_look_up) {
    int wrong = 0, checked = 0;
    FOR_EACH_BOOT_CLASS(class) {
        if (class->access_flags & ACC_ABSTRACT)
            continue;
        FOR_EACH_INTERFACE(interface, class) {
            for (Method *method = interface->methods; method < interface->methods + interface->method_count;
                 method++) {
                if (!method_is_virtual(method))
                    continue;
                const Method *selected = class_select_method(class, method);
                wrong += selected != class_find_method(class, method->name, method->descriptor) ||
                         (selected != method && !(method->flags & METHOD_OVERRIDDEN));
                checked++;
            }
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(checked > 1000);
}

UNIT_VM_TEST(the_class_library_passes_the_checks_that_it_skips) {
    FOR_EACH_BOOT_CLASS(class) {
        if (!class->file || !class->super || class->flags & CLASS_HIDDEN)
            continue;
        class->flags &= ~CLASS_TRUSTED;
        CU_ASSERT(format_check(thread, class->file, class->file_length, class->name) &&
                  verifier_verify(thread, class));
        thread->exception = 0;
    }
}

UNIT_VM_TEST(every_truncation_is_a_format_error) {
    const Class *class = load(thread, "java/util/Optional");
    size_t accepted = 0;
    for (size_t length = 0; length < class->file_length; length += 7) {
        // A copy of the exact size lets AddressSanitizer see a read beyond it.
        AUTO_FREE uint8_t *copy = memcpy(reallocate(NULL, length ? length : 1), class->file, length);
        accepted +=
            format_check(thread, copy, length, NULL) || !exception_is(thread, "java/lang/ClassFormatError");
        thread->exception = 0;
    }
    CU_ASSERT_EQUAL(accepted, 0);
}

static VECTOR(const void *) changes;

static void note_change(UNUSED Thread *thread, const void *subject) {
    VECTOR_PUSH(changes, subject);
}

static bool has_changed(const void *subject) {
    for (size_t i = 0; i < changes.count; i++)
        if (changes.items[i] == subject)
            return true;
    return false;
}

UNIT_VM_TEST(changes_to_the_hierarchy_are_reported) {
    Class *base = load(thread, "java/io/BufferedReader");
    Method *method = class_declared_method(base, symbol_of("readLine"), symbol_of("()Ljava/lang/String;"));
    CU_ASSERT_FALSE(method->flags & METHOD_OVERRIDDEN);
    hooks.hierarchy_changed = note_change;
    Class *subclass = load(thread, "java/io/LineNumberReader");
    CU_ASSERT(method->flags & METHOD_OVERRIDDEN && has_changed(method));
    CU_ASSERT(base->first_subclass == subclass && has_changed(base));

    Class *interface = load(thread, "java/util/zip/Checksum");
    CU_ASSERT_PTR_NULL(interface->implementor);
    Class *first = load(thread, "java/util/zip/Adler32");
    CU_ASSERT(interface->implementor == first && has_changed(interface));
    changes.count = 0;
    load(thread, "java/util/zip/CRC32C");
    CU_ASSERT(interface->implementor == interface && has_changed(interface));
}

UNIT_VM_TEST(peeking_resolves_what_is_loaded_and_loads_nothing) {
    Class *from = load(thread, "java/util/zip/CheckedInputStream");
    unsigned index = 1;
    while (constant_tag(from, index) != CONSTANT_INTERFACE_METHOD)
        index++;
    CallLink link;
    CU_ASSERT_FALSE(resolve_call(NULL, from, index, BYTECODE_INVOKEINTERFACE, &link));
    CU_ASSERT_PTR_NULL(loader_find_loaded(loader_boot(), symbol_of("java/util/zip/Checksum")));
    const Class *interface = load(thread, "java/util/zip/Checksum");
    CU_ASSERT(resolve_call(NULL, from, index, BYTECODE_INVOKEINTERFACE, &link) &&
              link.dispatch == DISPATCH_INTERFACE && link.method->holder == interface);
}
