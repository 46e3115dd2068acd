// Spaces, arenas and roots.
#include "tests/unit/unit.h"

#include "runtime/memory/arena_layout.h"
#include "runtime/memory/heap_limits.h"
#include "runtime/options.h"

#include <string.h>

UNIT_TEST(a_full_space_refuses) {
    region_reserve();
    size_t capacity = space_capacity(SPACE_JIT_DATA);
    CU_ASSERT_PTR_EQUAL(space_extend(SPACE_JIT_DATA, 3, 1), space_start(SPACE_JIT_DATA));
    CU_ASSERT_PTR_EQUAL(space_extend(SPACE_JIT_DATA, 8, 64), space_start(SPACE_JIT_DATA) + 64);
    CU_ASSERT_PTR_NULL(space_extend(SPACE_JIT_DATA, capacity, 1));
    CU_ASSERT_PTR_NOT_NULL(space_extend(SPACE_JIT_DATA, capacity - 72, 1));
}

UNIT_TEST(the_region_moves_when_its_address_is_taken) {
    CU_ASSERT_TRUE(region_reserve());
    CU_ASSERT_FALSE(region_reserve());
    CU_ASSERT_EQUAL((uintptr_t)region_base % HUGE_PAGE_BYTES, 0);
}

UNIT_TEST(the_largest_heap_stays_within_reach_of_a_reference) {
    vm_options.maximum_heap = (size_t)1 << 40;
    CU_ASSERT(REGION_HEAP + heap_reservation_choose() <= (size_t)UINT32_MAX * 8);
}

static void fill_arena(Arena *arena) {
    for (size_t size = 1; size < 200000; size = size * 3 / 2 + 1) {
        unsigned char *memory = size % 2 ? arena_allocate(arena, size) : arena_allocate_cold(arena, size);
        CU_ASSERT((uintptr_t)memory % 8 == 0 && !memory[0] && memcmp(memory, memory + 1, size - 1) == 0);
        memset(memory, 0xFF, size);
        for (int i = 0; i < 20; i++)
            root_create(arena, 0);
    }
}

static size_t all_used(void) {
    return space_used(SPACE_METADATA) + space_used(SPACE_COLD_METADATA) + space_used(SPACE_ROOTS);
}

UNIT_TEST(a_released_arena_is_reused_and_zero_again) {
    region_reserve();
    arena_permanent();
    size_t used = 0;
    for (int round = 0; round < 3; round++) {
        Arena *arena = arena_create();
        fill_arena(arena);
        arena_release(arena);
        CU_ASSERT_EQUAL(arena_releasable_bytes(), 0);
        CU_ASSERT(round == 0 || used == all_used());
        used = all_used();
    }
}

UNIT_TEST(roots_know_their_strength_and_are_reused) {
    region_reserve();
    Ref local = 0;
    Root strong = root_create(arena_permanent(), 0), weak = root_create_weak(0);
    CU_ASSERT(root_is_root(strong) && root_is_root(weak) && !root_is_root(&local));
    CU_ASSERT(root_is_weak(weak) && !root_is_weak(strong) && !root_is_weak(&local));
    root_release(weak);
    root_release(strong);
    CU_ASSERT_PTR_EQUAL(root_create_weak(0), weak);
    CU_ASSERT_PTR_EQUAL(root_create(arena_permanent(), 0), strong);
}
