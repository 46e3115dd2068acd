// Setting and listing the -XX flags that the linker has gathered.
#include "runtime/base/flags.h"

#include "runtime/base/errors.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

FLAG_BOOL(PrintFlagsFinal, false, "Print every flag with its value before the program starts");

static const Flag *find_flag(const char *name, size_t length) {
    TABLE_FOR_EACH(Flag, flag, aotc_flags) {
        if (strncmp(flag->name, name, length) == 0 && flag->name[length] == '\0')
            return flag;
    }
    return NULL;
}

bool flags_parse_number(const char *text, int64_t *value) {
    static const char units[] = "kmgt";
    char *end = NULL;
    errno = 0;
    int64_t number = strtoll(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    if (end == text || errno)
        return false;
    int64_t scale = 1;
    if (*end) {
        const char *unit = strchr(units, *end | ('a' - 'A'));
        if (!unit || end[1])
            return false;
        scale <<= 10 * (unit - units + 1);
    }
    return !__builtin_mul_overflow(number, scale, value);
}

bool flags_set(const char *setting) {
    bool is_switch = *setting == '+' || *setting == '-';
    const char *name = setting + is_switch;
    const char *end = strchrnul(name, '=');
    const Flag *flag = find_flag(name, (size_t)(end - name));
    if (!flag)
        return false;

    if (flag->type == FLAG_TYPE_BOOL) {
        if (!is_switch || *end)
            fail("-XX:%s: write -XX:+%s or -XX:-%s", setting, flag->name, flag->name);
        *(bool *)flag->variable = *setting == '+';
        return true;
    }
    if (is_switch || !*end)
        fail("-XX:%s: write -XX:%s=VALUE", setting, flag->name);
    if (flag->type == FLAG_TYPE_TEXT) {
        *(const char **)flag->variable = end + 1;
        return true;
    }
    int64_t value = 0;
    if (!flags_parse_number(end + 1, &value) || value < flag->minimum || value > flag->maximum)
        fail("-XX:%s: the value must be a whole number from %" PRId64 " to %" PRId64, setting, flag->minimum,
             flag->maximum);
    *(int64_t *)flag->variable = value;
    return true;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const Flag *)left)->name, ((const Flag *)right)->name);
}

static void print_flag(const Flag *flag) {
    switch (flag->type) {
    case FLAG_TYPE_BOOL:
        printf("%9s %-40s = %-12s", "bool", flag->name, *(const bool *)flag->variable ? "true" : "false");
        break;
    case FLAG_TYPE_INT:
        printf("%9s %-40s = %-12" PRId64, "intx", flag->name, *(const int64_t *)flag->variable);
        break;
    case FLAG_TYPE_TEXT: {
        const char *text = *(const char *const *)flag->variable;
        printf("%9s %-40s = %-12s", "ccstr", flag->name, text ? text : "");
        break;
    }
    }
    printf(" %s\n", flag->help);
}

void flags_print(void) {
    VECTOR(Flag) sorted = {0};
    TABLE_FOR_EACH(Flag, flag, aotc_flags) {
        VECTOR_PUSH(sorted, *flag);
    }
    CHECK(sorted.items);
    qsort(sorted.items, sorted.count, sizeof(Flag), compare_names);
    puts("[Global flags]");
    for (size_t i = 0; i < sorted.count; i++)
        print_flag(&sorted.items[i]);
    fflush(stdout); // the program writes to the descriptor, past this buffer
    free(sorted.items);
}
