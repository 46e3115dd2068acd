// Dropping what belongs to the building process. All of it is made again when a run first needs it.
#include "runtime/jdk/snapshot/state.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/mirror.h"

#include <string.h>

// Classes that the builder's own work may initialise, and whose statics would be wrong in another process.
// Nothing else may keep what they hold, which snapshot_verify checks.
static const char *const dropped_classes[] = {
    // They hold the mapping of lib/modules.
    "jdk/internal/module/SystemModuleFinders$SystemImage",
    "jdk/internal/jimage/ImageReaderFactory",
    "jdk/internal/jimage/ImageReader$SharedImageReader",
    // They copy refreshed properties or the heap's limit.
    "jdk/internal/loader/NativeLibraries$LibraryPaths",
    "java/nio/Bits",
    // Programs set its property themselves.
    "java/util/Arrays$LegacyMergeSort",
    // See snapshot_warm_up.
    "java/math/BigInteger$RecursiveOp",
    "java/math/BigInteger$RecursiveOp$RecursiveMultiply",
    "java/math/BigInteger$RecursiveOp$RecursiveSquare",
    // They hold seeds or the environment.
    "java/util/concurrent/ThreadLocalRandom",
    "java/lang/ProcessEnvironment",
};

bool snapshot_drops_class(const Class *class) {
    for (size_t i = 0; i < COUNT_OF(dropped_classes); i++)
        if (strcmp(class->name->text, dropped_classes[i]) == 0)
            return true;
    return false;
}

void class_forget_initialization(Thread *thread, Class *class) {
    mirror_reset_statics(thread, class);
    snapshot_check(thread, "reset a class");
    *class_state_address(class) = CLASS_LINKED;
}

// A cleanable that stayed would one day close or free what belongs to another process.
static void run_cleanables(Thread *thread) {
    HANDLE_SCOPE(thread);
    // Starting the cleaner takes a thread id and several classes, and nearly every program needs it.
    Ref cleaner = named_get_static(named_class(thread, "jdk/internal/ref/CleanerFactory"), "commonCleaner");
    Handle list = handle_new(thread, named_get(named_get(cleaner, "impl"), "activeList"));
    // The first is the cleaner's own, which keeps its thread alive.
    // Removing one puts the last in its place, so go backwards.
    Handle node = handle_new(thread, named_get(*list, "head"));
    for (; *node; *node = named_get(*node, "next")) {
        int32_t size = OBJECT_FIELD(int32_t, *node, named_field(object_class(*node), "size")->offset);
        for (int32_t i = size - 1; i >= (named_get(*node, "next") ? 0 : 1); i--) {
            Ref cleanable = ARRAY_DATA(Ref, named_get(*node, "arr"))[i];
            if (cleanable && !jars_need_cleanable(cleanable))
                named_call(thread, cleanable, "clean", "()V");
        }
    }
}

// The builder's default locale is a placeholder, which only the tables of interned locales may have kept.
static void forget_default_locale(Thread *thread) {
    static const char *const tables[][2] = {{"java/util/Locale$LocaleCache", "LOCALE_CACHE"},
                                            {"sun/util/locale/BaseLocale$1InterningCache", "CACHE"}};
    static const char *const results[] = {"(Ljava/lang/Object;)Ljava/lang/Object;", "(Ljava/lang/Object;)Z"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        Ref table = named_get_static(named_class(thread, tables[i][0]), tables[i][1]);
        Ref locale = named_get_static(named_class_if_initialized("java/util/Locale"), "defaultLocale");
        call_java(thread, named_method(object_class(table), "remove", results[i]), table,
                  named_get(locale, "baseLocale"));
        snapshot_check(thread, "prepare the JDK for an image");
    }
}

static void scrub_main_thread(Ref main) {
    named_set(main, "threadLocals", 0);
    named_set(main, "inheritableThreadLocals", 0);
    named_set(named_get(main, "holder"), "terminatingThreadLocals", 0);
    static const char *const seeds[] = {"threadLocalRandomSeed", "threadLocalRandomProbe",
                                        "threadLocalRandomSecondarySeed"};
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        const Field *field = named_field(object_class(main), seeds[i]);
        value_store(&OBJECT_FIELD(char, main, field->offset), field->type, (Value){0});
    }
}

void snapshot_scrub(Thread *thread, bool keeps_class_path) {
    class_path_scrub(thread, keeps_class_path);
    run_cleanables(thread);
    forget_default_locale(thread);
    for (size_t i = 0; i < COUNT_OF(dropped_classes); i++) {
        Class *class = named_class_if_initialized(dropped_classes[i]);
        if (class)
            class_forget_initialization(thread, class);
    }
    properties_scrub(thread);
    refreshed_fields_scrub();
    scrub_main_thread(thread->current);
}
