// Declaring unit tests. The tests of <subject>_test.c form the suite <subject>. Each runs in a process of its
// own, so it may reserve the region, start a VM and leave global state behind. Assert with CUnit's macros.
#pragma once

#include "runtime/base/types.h"

#include <CUnit/CUnit.h>

typedef struct UnitTest {
    const char *file, *name;
    void (*function)(void);
} UnitTest;

// The body follows.
#define UNIT_TEST(name) \
    static void name(void); \
    static const UnitTest unit_test_##name TABLE_ENTRY(aotc_unit_tests) = {__FILE__, #name, name}; \
    static void name(void)

// The body follows, and sees `thread`: the RUNNING main thread of a VM without a compiler or an image, whose
// class library has booted. It must not use the _FATAL assertions, which cannot leave that thread.
#define UNIT_VM_TEST(name) \
    static void name##_in_vm(Thread *thread); \
    UNIT_TEST(name) { \
        unit_run_in_vm(name##_in_vm); \
    } \
    static void name##_in_vm(UNUSED Thread *thread)

void unit_run_in_vm(void (*body)(Thread *thread));

// Whether `function` ends a child process through fail() or fatal(), with `text` in its message.
bool unit_fails_with(void (*function)(void), const char *text);
