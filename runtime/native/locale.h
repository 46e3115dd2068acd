// The C library's locale. Loading it opens a dozen files, which the plain locales can mostly do without.
#pragma once

typedef enum PlainLocale { LOCALE_OTHER, LOCALE_C, LOCALE_C_UTF8 } PlainLocale;

// As setlocale(LC_ALL, "") would choose it, if all categories are sure to agree.
PlainLocale plain_locale(void);

static inline const char *plain_locale_encoding(PlainLocale locale) {
    return locale == LOCALE_C ? "ANSI_X3.4-1968" : "UTF-8";
}

// Adopts the environment's locale, as the JDK does in boot. Later calls do nothing.
void locale_adopt(void);
