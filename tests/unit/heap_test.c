// The collectors and the verifier, where Java code cannot see or cause what happens.
#include "tests/unit/unit.h"

#include "runtime/classes/loader.h"
#include "runtime/heap/collectors.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/members.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/thread.h"

static Ref new_array(Thread *thread, int32_t length) {
    return heap_new_array(thread, class_array_of(thread, jdk_object_class), length);
}

static Ref first_element(Ref array) {
    return ARRAY_DATA(Ref, array)[0];
}

// Young collections, and now and then an ordinary full one.
static void collect_often(Thread *thread) {
    for (int i = 0; i < 20; i++)
        heap_collect_for_stress(thread);
    safepoint_begin(thread);
    heap_verify("in a test");
    safepoint_end(thread);
}

UNIT_VM_TEST(a_weak_root_follows_its_object_until_that_dies) {
    Handle kept = handle_new(thread, new_array(thread, 1));
    Root follows = root_create_weak(*kept), cleared = root_create_weak(new_array(thread, 1));
    heap_collect_for_stress(thread);
    CU_ASSERT(*follows == *kept && !*cleared);
    collect_often(thread);
    CU_ASSERT_EQUAL(*follows, *kept);
    *kept = 0;
    collect_often(thread);
    CU_ASSERT_EQUAL(*follows, 0);
}

UNIT_VM_TEST(an_image_object_stays_put_and_keeps_what_it_refers_to) {
    heap_prepare_for_image();
    Handle array = handle_new(thread, new_array(thread, 1));
    int32_t hash = object_identity_hash(thread, *array);
    heap_move_to_image(thread);
    Ref address = *array;
    CU_ASSERT(object_is_in_image(address));
    array_set_ref(address, 0, new_array(thread, 77));
    collect_often(thread);
    heap_collect(thread);
    CU_ASSERT(*array == address && object_identity_hash(thread, address) == hash);
    CU_ASSERT_EQUAL(array_length(first_element(address)), 77);
    CU_ASSERT_EQUAL(*card_of(object_ref(ARRAY_DATA(Ref, address))), CARD_OUTWARD);
}

UNIT_VM_TEST(a_weak_reference_within_the_image_clears) {
    heap_prepare_for_image();
    Class *class = loader_load(thread, loader_boot(), symbol_of("java/lang/ref/WeakReference"));
    Method *constructor =
        class_declared_method(class, symbol_of("<init>"), symbol_of("(Ljava/lang/Object;)V"));
    Handle referent = handle_new(thread, new_array(thread, 1));
    Handle reference = handle_new(thread, call_java_constructor(thread, constructor, *referent));
    heap_move_to_image(thread);
    array_set_ref(*referent, 0, new_array(thread, 1));
    heap_collect(thread);
    CU_ASSERT_EQUAL(*reference_referent(*reference), *referent);
    *referent = 0;
    heap_collect(thread);
    CU_ASSERT_EQUAL(*reference_referent(*reference), 0);
    collect_often(thread);
}

static Handle old_array(Thread *thread) {
    Handle array = handle_new(thread, new_array(thread, 1));
    heap_collect(thread);
    return array;
}

static void store_without_barrier(Thread *thread) {
    Handle array = old_array(thread);
    ARRAY_DATA(Ref, *array)[0] = new_array(thread, 1);
    heap_verify("in a test");
}

static void store_interior_reference(Thread *thread) {
    Handle array = old_array(thread);
    array_set_ref(*array, 0, *array + 1);
    heap_verify("in a test");
}

static void run_store_without_barrier(void) {
    unit_run_in_vm(store_without_barrier);
}

static void run_store_interior_reference(void) {
    unit_run_in_vm(store_interior_reference);
}

UNIT_TEST(the_verifier_names_the_broken_rule) {
    CU_ASSERT(unit_fails_with(run_store_without_barrier, "is young, but its card is not dirty"));
    CU_ASSERT(unit_fails_with(run_store_interior_reference, "is not the address of an object"));
}
