// -XX flags. Each is declared once, in the file that acts on it, as a global of the flag's own name; a module
// whose flag others read repeats it as `extern` in its header.
#pragma once

#include "runtime/base/types.h"

typedef enum FlagType { FLAG_TYPE_BOOL, FLAG_TYPE_INT, FLAG_TYPE_TEXT } FlagType;

typedef struct Flag {
    const char *name;
    const char *help;
    void *variable;
    int64_t minimum, maximum;
    FlagType type;
} Flag;

#define FLAG_DEFINE(Type, kind, flag, initial, low, high, text) \
    Type flag = initial; \
    static const Flag flag_entry_##flag TABLE_ENTRY(aotc_flags) = {#flag, text, &flag, low, high, kind}
#define FLAG_BOOL(flag, initial, help) FLAG_DEFINE(bool, FLAG_TYPE_BOOL, flag, initial, 0, 1, help)
#define FLAG_INT(flag, initial, low, high, help) \
    FLAG_DEFINE(int64_t, FLAG_TYPE_INT, flag, initial, low, high, help)
#define FLAG_TEXT(flag, initial, help) FLAG_DEFINE(const char *, FLAG_TYPE_TEXT, flag, initial, 0, 0, help)

// Applies what follows "-XX:". Returns false if there is no such flag; a bad value ends the process.
bool flags_set(const char *setting);
void flags_print(void);
// Reads a whole number with an optional k, m, g or t. Returns false if `text` is anything else.
bool flags_parse_number(const char *text, int64_t *value);

extern bool PrintFlagsFinal;
