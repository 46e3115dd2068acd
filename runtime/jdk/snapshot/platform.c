// The properties that describe the platform. libjava collects them, but opening it and loading the C
// library's locale would take a good part of a small program's run.
//
// So an image keeps the answer that its builder had in the C.UTF-8 locale, without the entries about the user
// and the machine. A start in that locale or in the C locale fills those in; any other asks libjava.
#include "runtime/jdk/snapshot/state.h"

#include "runtime/heap/heap.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/jni_internal.h"
#include "runtime/native/libraries.h"
#include "runtime/native/locale.h"

#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define RAW "jdk/internal/util/SystemProps$Raw"

#define VARYING_ENTRIES(X) \
    X(USER_DIR, "_user_dir_NDX") \
    X(USER_HOME, "_user_home_NDX") \
    X(USER_NAME, "_user_name_NDX") \
    X(OS_VERSION, "_os_version_NDX") \
    X(NATIVE_ENCODING, "_native_encoding_NDX") \
    X(FILE_NAME_ENCODING, "_sun_jnu_encoding_NDX") \
    X(DISPLAY_COUNTRY, "_display_country_NDX") \
    X(FORMAT_COUNTRY, "_format_country_NDX") \
    /* Only set for a terminal, and then to the native encoding, which is also their default. */ \
    X(INPUT_ENCODING, "_stdin_encoding_NDX") \
    X(OUTPUT_ENCODING, "_stdout_encoding_NDX") \
    X(ERROR_ENCODING, "_stderr_encoding_NDX")

typedef enum Entry {
#define X(name, constant) name,
    VARYING_ENTRIES(X)
#undef X
        ENTRY_COUNT
} Entry;

static Root saved_answer SAVED;
static int32_t positions[ENTRY_COUNT] SAVED;

static Ref ask_libjava(Thread *thread) {
    jobjectArray (*ask)(JNIEnv *, jclass) =
        library_find(thread, LIBRARY_JAVA, "Java_jdk_internal_util_SystemProps_00024Raw_platformProperties");
    if (!ask)
        return 0;
    JNI_CALL_SCOPE(thread);
    thread_park(thread);
    jobjectArray answer = ask((JNIEnv *)thread, NULL);
    thread_unpark(thread);
    return jni_ref(answer);
}

void platform_save(Thread *thread) {
    static const char *const constants[] = {
#define X(name, constant) constant,
        VARYING_ENTRIES(X)
#undef X
    };
    const Class *raw = named_class(thread, RAW);
    Ref answer = ask_libjava(thread);
    snapshot_check(thread, "describe the platform");
    for (Entry entry = 0; entry < ENTRY_COUNT; entry++) {
        positions[entry] =
            OBJECT_FIELD(int32_t, class_mirror(raw), named_field(raw, constants[entry])->offset);
        array_set_ref(answer, positions[entry], 0);
    }
    saved_answer = root_create(arena_permanent(), answer);
}

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

BUILTIN(platform_properties, RAW, "platformProperties", NULL) {
    PlainLocale locale = saved_answer ? plain_locale() : LOCALE_OTHER;
    const struct passwd *user = locale != LOCALE_OTHER ? getpwuid(getuid()) : NULL;
    char directory[PATH_MAX];
    struct utsname system;
    // libjava has its own rules for an unknown user, a missing home and names that need decoding.
    if (!user || strlen(user->pw_dir) < 2 || !getcwd(directory, sizeof directory) || uname(&system) != 0 ||
        !is_ascii(user->pw_dir) || !is_ascii(user->pw_name) || !is_ascii(directory))
        return ref_value(ask_libjava(thread));

    const char *encoding = plain_locale_encoding(locale);
    const char *country = locale == LOCALE_C ? "US" : NULL;
    const char *values[ENTRY_COUNT] = {
        [USER_DIR] = directory,        [USER_HOME] = user->pw_dir,   [USER_NAME] = user->pw_name,
        [OS_VERSION] = system.release, [NATIVE_ENCODING] = encoding, [FILE_NAME_ENCODING] = encoding,
        [DISPLAY_COUNTRY] = country,   [FORMAT_COUNTRY] = country};
    Handle answer = handle_new(thread, heap_clone(thread, saved_answer));
    for (Entry entry = 0; entry < ENTRY_COUNT && !thread->exception; entry++) {
        Ref value = values[entry] ? string_from_text(thread, values[entry]) : 0;
        array_set_ref(*answer, positions[entry], value);
    }
    return ref_value(*answer);
}
