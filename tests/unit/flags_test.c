#include "runtime/base/flags.h"
#include "tests/unit/unit.h"

static FLAG_BOOL(ExampleSwitch, false, "For this test");
static FLAG_INT(ExampleSize, 5, 1, 4096, "For this test");
static FLAG_TEXT(ExampleText, NULL, "For this test");

UNIT_TEST(each_type_of_flag_is_set) {
    CU_ASSERT(flags_set("+ExampleSwitch") && ExampleSwitch);
    CU_ASSERT(flags_set("-ExampleSwitch") && !ExampleSwitch);
    CU_ASSERT(flags_set("ExampleSize=4k") && ExampleSize == 4096);
    CU_ASSERT(flags_set("ExampleText=a=b"));
    CU_ASSERT_STRING_EQUAL(ExampleText, "a=b");
}

UNIT_TEST(a_name_must_match_whole) {
    CU_ASSERT_FALSE(flags_set("+Example"));
    CU_ASSERT_FALSE(flags_set("+ExampleSwitches"));
    CU_ASSERT_FALSE(flags_set(""));
}

static void set_beyond_range(void) {
    flags_set("ExampleSize=4097");
}

static void set_switch_with_value(void) {
    flags_set("ExampleSwitch=true");
}

static void set_number_as_switch(void) {
    flags_set("+ExampleSize");
}

UNIT_TEST(a_bad_value_is_refused_with_the_remedy) {
    CU_ASSERT(unit_fails_with(set_beyond_range, "from 1 to 4096"));
    CU_ASSERT(unit_fails_with(set_switch_with_value, "-XX:+ExampleSwitch"));
    CU_ASSERT(unit_fails_with(set_number_as_switch, "-XX:ExampleSize=VALUE"));
}

UNIT_TEST(numbers_take_units_and_never_wrap) {
    int64_t value = 0;
    CU_ASSERT(flags_parse_number("3G", &value) && value == 3LL << 30);
    CU_ASSERT(flags_parse_number("010", &value) && value == 10);
    CU_ASSERT(flags_parse_number("0x10", &value) && value == 16);
    CU_ASSERT(flags_parse_number("-1", &value) && value == -1);
    const char *const bad[] = {"", "m", "1mb", "1.5g", "1 ", "9223372036854775808", "9007199254740992k"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CU_ASSERT_FALSE(flags_parse_number(bad[i], &value));
}
