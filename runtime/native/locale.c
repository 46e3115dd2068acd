// Recognising and adopting the locale that the environment names.
#include "runtime/native/locale.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

PlainLocale plain_locale(void) {
    const char *name = getenv("LC_ALL");
    if (!name || !*name) {
        for (char **variable = environ; variable && *variable; variable++)
            if (strncmp(*variable, "LC_", 3) == 0)
                return LOCALE_OTHER;
        name = getenv("LANG");
    }
    if (!name || !*name || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0)
        return LOCALE_C;
    return strcmp(name, "C.UTF-8") == 0 || strcmp(name, "C.utf8") == 0 ? LOCALE_C_UTF8 : LOCALE_OTHER;
}

static void adopt(void) {
    setlocale(LC_ALL, "");
}

void locale_adopt(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, adopt);
}
