#include "compiler/profile/method_profile.h"
#include "runtime/classes/bytecode.h"
#include "runtime/jdk/members.h"
#include "tests/unit/unit.h"

static Method *string_equals(void) {
    return class_declared_method(jdk_string_class, symbol_of("equals"), symbol_of("(Ljava/lang/Object;)Z"));
}

UNIT_VM_TEST(profile_has_a_site_for_each_branch_and_type_check) {
    const Method *method = string_equals();
    const MethodProfile *profile = profile_of(method);
    unsigned found = 0;
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method->code, bci)) {
        uint8_t opcode = method->code[bci];
        bool is_branch = opcode >= BYTECODE_IFEQ && opcode <= BYTECODE_IF_ACMPNE;
        CU_ASSERT_EQUAL(profile_site(profile, bci, SITE_BRANCH) != NULL, is_branch);
        if (opcode == BYTECODE_INSTANCEOF)
            CU_ASSERT_PTR_NOT_NULL(profile_site(profile, bci, SITE_TYPES));
        found += is_branch;
    }
    CU_ASSERT(found >= 3);
    CU_ASSERT_PTR_EQUAL(profile_of(method), profile);
}

UNIT_VM_TEST(type_profile_is_sorted_and_counts_what_finds_no_row) {
    TypeCells *cells = space_extend(SPACE_JIT_DATA, sizeof *cells, sizeof(uint32_t));
    const ProfileSite site = {.cells = region_offset(cells), .kind = SITE_TYPES};
    Class *classes[] = {jdk_object_class, jdk_class_class, jdk_string_class, jdk_throwable_class,
                        class_primitive_array(TYPE_INT)};
    for (uint32_t i = 0; i < COUNT_OF(classes); i++)
        type_cells_add(cells, classes[i], i + 1);
    type_cells_add(cells, jdk_class_class, 10);
    TypeProfile types = site_read_types(&site);
    CU_ASSERT_EQUAL(types.class_count, TYPE_ROWS);
    CU_ASSERT_PTR_EQUAL(types.classes[0], jdk_class_class);
    CU_ASSERT_EQUAL(types.counts[0], 12);
    CU_ASSERT_PTR_EQUAL(types.classes[1], jdk_throwable_class);
    CU_ASSERT_EQUAL(types.others, 5);
    CU_ASSERT_EQUAL(types.total, 25);
    CU_ASSERT_FALSE(types.null_seen);
}

UNIT_VM_TEST(a_trap_forbids_its_place_and_many_forbid_the_method) {
    const Method *method = string_equals();
    CU_ASSERT_EQUAL(traps_record(method, 3, TRAP_INTRINSIC, 1), 1);
    CU_ASSERT_EQUAL(traps_record(method, 3, TRAP_INTRINSIC, 1), 2);
    CU_ASSERT(traps_forbid(method, 3, TRAP_INTRINSIC));
    CU_ASSERT_FALSE(traps_forbid(method, 4, TRAP_INTRINSIC));
    CU_ASSERT_FALSE(traps_forbid(method, 3, TRAP_DIVISION));
    for (uint32_t bci = 5; bci < 50; bci++)
        traps_record(method, bci, TRAP_INTRINSIC, 1);
    CU_ASSERT(traps_forbid(method, 4, TRAP_INTRINSIC));
}
