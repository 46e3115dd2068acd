// State of the JDK that is slow to build and follows from the JDK's own files, but that early initialisation
// cannot prove safe: it reads files, or fills caches that several classes share. The builder makes it on
// trust.
//
// Each entry has been read for what else it depends on. The files that it opens and the properties that it
// reads are noted, and snapshot_verify catches a captured descriptor, seed, directory or default locale.
#include "runtime/jdk/snapshot/state.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/strings.h"
#include "runtime/native/native.h"
#include "runtime/options.h"

#include <stdlib.h>
#include <string.h>

#define LOCALE "Ljava/util/Locale;"
// Documented as only being read when the VM starts.
#define LOCALE_PROVIDERS .option = "java.locale.providers"

typedef struct WarmUp {
    const char *class_name;    // it is initialised, if the image holds it
    const char *method, *type; // then this static method is called with each of the commonest locales
    // With any of these the application may take part, so the entry is passed over.
    const char *option;   // a property that is given, or that the application names and so may set first
    const char *property; // likewise, and programs do set it, so an image for any application passes too
    const char *service;  // a service that the application provides
} WarmUp;

static const WarmUp warm_ups[] = {
    {.class_name = "java/lang/ThreadLocal"},
    {.class_name = "java/math/BigDecimal"},
    {.class_name = "java/net/URLClassLoader"},
    {.class_name = "jdk/internal/math/FloatingDecimal"},
    {.class_name = "jdk/internal/util/OperatingSystem"},
    {.class_name = "jdk/internal/vm/ContinuationSupport"},
    {.class_name = "javax/lang/model/SourceVersion"},

    {.class_name = "java/nio/file/FileSystems$DefaultFileSystemHolder",
     .option = "java.nio.file.spi.DefaultFileSystemProvider"},
    {.class_name = "sun/nio/fs/NativeBuffers"},
    {.class_name = "sun/nio/ch/FileChannelImpl"},
    {.class_name = "sun/nio/ch/NativeThread"},
    {.class_name = "sun/nio/ch/IOUtil"},

    {.class_name = "sun/util/calendar/ZoneInfoFile", .option = "sun.timezone.ids.oldmapping"},
    {.class_name = "java/time/zone/ZoneRulesProvider",
     .property = "java.time.zone.DefaultZoneRulesProvider",
     .service = "java.time.zone.ZoneRulesProvider"},

    {.class_name = "java/util/ResourceBundle"},
    {.class_name = "java/util/ResourceBundle$ResourceBundleControlProviderHolder",
     .service = "java.util.spi.ResourceBundleControlProvider"},
    {"java/text/DecimalFormatSymbols", "getInstance", "(" LOCALE ")Ljava/text/DecimalFormatSymbols;",
     LOCALE_PROVIDERS},
    {"java/text/NumberFormat", "getInstance", "(" LOCALE ")Ljava/text/NumberFormat;", LOCALE_PROVIDERS},
    {"java/text/DateFormatSymbols", "getInstance", "(" LOCALE ")Ljava/text/DateFormatSymbols;",
     LOCALE_PROVIDERS},
    {"sun/util/locale/provider/CalendarDataUtility", "retrieveFirstDayOfWeek", "(" LOCALE ")I",
     LOCALE_PROVIDERS},

    {.class_name = "java/security/Security", .property = "java.security.properties"},
    {.class_name = "sun/security/util/KnownOIDs", .property = "java.security.debug"},
    {.class_name = "sun/security/util/SecurityProviderConstants", .property = "jdk.security.defaultKeySize"},
};

static TextList files_read;

static bool note_opened_file(Thread *thread, Method *method) {
    const Slot *arguments = thread->frame->locals;
    if (strcmp(method->name->text, "open0") == 0)
        VECTOR_PUSH(files_read, method_is_static(method)
                                    ? format_text("%s", (char *)slots_get_long(arguments))
                                    : string_to_text((Ref)arguments[1]));
    return true;
}

static bool application_provides(Thread *thread, const char *service, const TextList *class_path) {
    AUTO_FREE char *name = format_text("META-INF/services/%s", service);
    for (size_t i = 0; i < class_path->count; i++) {
        // The file may appear in a folder later.
        const char *entry = class_path->items[i];
        if (entry[strlen(entry) - 1] == '/')
            VECTOR_PUSH(files_read, format_text("%s%s", entry, name));
    }
    Ref text = string_from_text(thread, name), loader = *snapshot_application_loader()->object;
    Method *find = named_method(object_class(loader), "findResource", "(Ljava/lang/String;)Ljava/net/URL;");
    return call_java(thread, find, loader, text).ref || vm_options_property("jdk.module.path") ||
           vm_options.boot_class_path;
}

static bool is_independent(Thread *thread, const WarmUp *entry, const TextList *class_path) {
    if (entry->option &&
        (vm_options_property(entry->option) || (class_path && snapshot_application_names(entry->option))))
        return false;
    if (entry->property &&
        (!class_path || vm_options_property(entry->property) || snapshot_application_names(entry->property)))
        return false;
    return !entry->service || (class_path && !application_provides(thread, entry->service, class_path));
}

static void run(Thread *thread, const WarmUp *entry, Class *class) {
    static const char *const locales[] = {"ROOT", "ENGLISH", "US"};
    class_initialize(thread, class);
    for (size_t i = 0; entry->method && i < COUNT_OF(locales) && !thread->exception; i++) {
        Ref locale = named_get_static(named_class(thread, "java/util/Locale"), locales[i]);
        call_java(thread, named_method(class, entry->method, entry->type), locale);
    }
    snapshot_check(thread, "prepare the JDK for an image");
}

TextList snapshot_warm_up(Thread *thread, const TextList *class_path) {
    // BigDecimal's initialiser multiplies numbers so large that BigInteger uses this class, whose own would
    // start the common pool. Only a parallel multiplication reads what it computes, so it is passed off as
    // initialised until scrubbing drops it.
    Class *multiplier = loader_load(thread, loader_boot(), symbol_of("java/math/BigInteger$RecursiveOp"));
    if (multiplier && class_link(thread, multiplier) && class_initialize(thread, multiplier->super))
        *class_state_address(multiplier) = CLASS_INITIALIZED;
    snapshot_check(thread, "prepare the JDK for an image");

    native_call_filter = note_opened_file;
    for (const WarmUp *entry = warm_ups; entry < warm_ups + COUNT_OF(warm_ups); entry++) {
        Class *class = loader_find_loaded(snapshot_platform_loader(), symbol_of(entry->class_name));
        class = class ? class : loader_find_loaded(loader_boot(), symbol_of(entry->class_name));
        if (class && is_independent(thread, entry, class_path))
            run(thread, entry, class);
    }
    native_call_filter = NULL;
    return files_read;
}
