// libFuzzer on one of the parsers: fuzzer class|profile|image|arguments [libFuzzer's options] [corpus].
// Where a format has a checksum or compression, the input is what lies inside them.
#include "cache/image/conditions.h"
#include "cache/image/image.h"
#include "cli/argument_files.h"
#include "cli/java_options.h"
#include "runtime/classes/loader.h"
#include "runtime/heap/heap.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/boot.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/threads/thread.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef int (*Target)(const uint8_t *bytes, size_t size);

int LLVMFuzzerRunDriver(int *count, char ***words, Target target);

static int fuzz_class(const uint8_t *bytes, size_t size) {
    Thread *thread = current_thread;
    HANDLE_SCOPE(thread);
    const Class *loader_class =
        loader_load(thread, loader_boot(), symbol_of("java/security/SecureClassLoader"));
    Method *constructor = class_declared_method(loader_class, symbol_of("<init>"), symbol_of("()V"));
    Handle loader = handle_new(thread, call_java_constructor(thread, constructor));
    Class *class =
        loader_define(thread, loader_of(*loader), &(ClassDefinition){.bytes = bytes, .length = size});
    if (!class || !class_link(thread, class))
        CHECK(exception_is(thread, "java/lang/LinkageError") ||
              exception_is(thread, "java/lang/SecurityException"));
    thread->exception = 0;
    return 0;
}

static int fuzz_profile(const uint8_t *bytes, size_t size) {
    Writer frame = {0}, file = {0};
    write_compressed(&frame, bytes, size, 1);
    write_bytes(&file, "AOTCPROF", strlen("AOTCPROF"));
    write_number(&file, 1);
    write_number(&file, frame.count);
    write_bytes(&file, frame.items, frame.count);
    Profile profile = {0};
    profile_decode(file.items, file.count, &profile);
    profile_decode(bytes, size, &profile);
    profile_release(&profile);
    free(frame.items);
    free(file.items);
    return 0;
}

static int fuzz_image(const uint8_t *bytes, size_t size) {
    struct {
        char magic[8];
        uint32_t version, size;
        uint64_t hash;
    } prefix = {{'A', 'O', 'T', 'C', 'I', 'M', 'A', 'G'}, 1, (uint32_t)size, content_hash(bytes, size)};
    int file = memfd_create("image", MFD_CLOEXEC);
    CHECK(write(file, &prefix, sizeof prefix) >= 0 && write(file, bytes, size) >= 0 &&
          ftruncate(file, 1 << 17) == 0);
    AUTO_FREE char *path = format_text("/proc/self/fd/%d", file);
    const char *problem = NULL;
    Image *image = image_try_open(path, &problem);
    if (image) {
        Profile profile = {0};
        image_read_profile(image, &profile);
        profile_release(&profile);
        image_close(image);
    }
    close(file);

    // This part is only read from an image that names this very executable.
    Conditions conditions = conditions_read(&(Reader){.next = bytes, .end = bytes + size});
    free(conditions.properties.items);
    free(conditions.dependencies.items);
    return 0;
}

static int fuzz_arguments(const uint8_t *bytes, size_t size) {
    AUTO_FREE char *text = memcpy(allocate_zeroed(size + 1), bytes, size);
    Words words = {0};
    words_from_text(&words, text);
    for (size_t i = 0; i < words.count; i++)
        CHECK(strlen(words.items[i]) <= size);
    free(words.items);
    return 0;
}

static int boot_and_fuzz(Thread *thread, void *context) {
    static const struct {
        const char *name;
        Target target;
    } targets[] = {{"class", fuzz_class},
                   {"profile", fuzz_profile},
                   {"image", fuzz_image},
                   {"arguments", fuzz_arguments}};
    char **words = context;
    int count = 0;
    while (words[count])
        count++;
    loaders_bootstrap(thread);
    boot_jdk(thread);
    for (size_t i = 0; count > 0 && i < COUNT_OF(targets); i++)
        if (strcmp(words[0], targets[i].name) == 0)
            return LLVMFuzzerRunDriver(&count, &words, targets[i].target);
    fail("the first argument must be class, profile, image or arguments");
}

int main(UNUSED int count, char **words) {
    java_options_apply(NULL, &(CommandLine){0});
    region_reserve();
    heap_start();
    return thread_run_main(boot_and_fuzz, words + 1);
}
