// Symbols, and the syntax of names.
#include "runtime/classes/names.h"
#include "runtime/classes/symbol.h"
#include "runtime/memory/region.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>

static Text text(const char *string) {
    return (Text){string, strlen(string)};
}

static const Symbol *numbered(const Symbol *(*function)(const char *text, size_t length), int number) {
    char name[32];
    return function(name, (size_t)snprintf(name, sizeof name, "numbered/%08d", number));
}

UNIT_VM_TEST(symbols_keep_their_identity_as_the_table_grows) {
    const Symbol *first = numbered(symbol_intern, 0);
    for (int i = 0; i < 100000; i++)
        numbered(symbol_intern, i);
    CU_ASSERT_PTR_EQUAL(symbol_of("numbered/00000000"), first);
    CU_ASSERT_STRING_EQUAL(numbered(symbol_find, 99999)->text, "numbered/00099999");
    CU_ASSERT_PTR_NULL(numbered(symbol_find, 100000));
}

UNIT_VM_TEST(a_sweep_frees_only_the_symbols_that_nobody_holds) {
    enum { COUNT = 30000 };
    for (int i = 0; i < COUNT; i++) {
        const Symbol *symbol = numbered(symbol_acquire, i);
        if (i % 3)
            numbered(i % 3 == 1 ? symbol_acquire : symbol_intern, i);
        symbol_release(symbol);
    }
    symbols_sweep();
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += (numbered(symbol_find, i) != NULL) != (i % 3 != 0);
    CU_ASSERT_EQUAL(wrong, 0);

    size_t used = space_used(SPACE_COLD_METADATA);
    for (int i = 0; i < COUNT / 3; i++)
        numbered(symbol_acquire, COUNT + i);
    CU_ASSERT_EQUAL(space_used(SPACE_COLD_METADATA), used);
}

UNIT_TEST(class_names) {
    static const char *const good[] = {"a", "a/b$c", "a-b<c>", "[I", "[[La/b;"};
    static const char *const bad[] = {"", "/a", "a/", "a//b", "a.b", "a;", "[", "[V", "[L;", "[La", "[II"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        CU_ASSERT(name_is_class_name(text(good[i])));
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CU_ASSERT_FALSE(name_is_class_name(text(bad[i])));

    char deep[MAXIMUM_DIMENSIONS + 3] = {[MAXIMUM_DIMENSIONS + 1] = 'I'};
    memset(deep, '[', MAXIMUM_DIMENSIONS + 1);
    CU_ASSERT_FALSE(name_is_class_name(text(deep)));
    CU_ASSERT(name_is_class_name(text(deep + 1)));
}

UNIT_TEST(method_descriptors) {
    CU_ASSERT_EQUAL(name_measure_method_descriptor(text("()V")), 0);
    CU_ASSERT_EQUAL(name_measure_method_descriptor(text("(J[DLa)b;)[I")), 4);
    static const char *const bad[] = {"", "(", "()", "(V)V", "()VV", "(La)V", "I)V", "()[V"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CU_ASSERT_EQUAL(name_measure_method_descriptor(text(bad[i])), -1);
}

UNIT_TEST(modified_utf8) {
    CU_ASSERT(text_is_modified_utf8(text("plain text, \xC0\x80 \xC3\xA9 \xED\xA0\x80"), false));
    CU_ASSERT_FALSE(text_is_modified_utf8((Text){"a NUL at the end", 17}, false));
    CU_ASSERT_FALSE(text_is_modified_utf8(text("cut short \xE2\x82"), false));
    CU_ASSERT_FALSE(text_is_modified_utf8(text("\xF0\x9F\x98\x80"), true));
    CU_ASSERT_FALSE(text_is_modified_utf8(text("\xC1\x81"), false));
    CU_ASSERT(text_is_modified_utf8(text("\xC1\x81"), true));
}
