#include "cache/files.h"
#include "cache/profile/recording.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

static Recording example(void) {
    Recording recording = {.launch = {{.mode = LAUNCH_JAR, .target = "app.jar"}, "/work"},
                           .boot_method_count = 1};
    VECTOR_PUSH(recording.classes, (RecordedClass){.name = "java/lang/Runnable", .hash = UINT64_MAX});
    RecordedClass proxy = {.name = "jdk/proxy1/$Proxy0", .loader = RECORDED_APPLICATION};
    VECTOR_PUSH(proxy.proxy_interfaces, 0);
    VECTOR_PUSH(recording.classes, proxy);
    RecordedMethod method = {.name = "run", .descriptor = "()V", .class_index = 1, .calls = UINT32_MAX};
    RecordedSite site = {.bci = 300, .kind = RECORDED_TYPES};
    static const uint32_t cells[] = {0, 7, 1, 1000};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        VECTOR_PUSH(site.cells, cells[i]);
    VECTOR_PUSH(method.sites, site);
    VECTOR_PUSH(method.traps, (RecordedTrap){4, 2, "unreached"});
    VECTOR_PUSH(recording.methods, method);
    return recording;
}

static Writer encoded(Recording recording) {
    Writer bytes = {0};
    recording_encode(&bytes, &recording);
    recording_release(&recording);
    return bytes;
}

static const char *problem_with(const uint8_t *bytes, size_t size) {
    Profile profile = {0};
    const char *problem = profile_decode(bytes, size, &profile);
    profile_release(&profile);
    return problem;
}

UNIT_TEST(joined_recordings_come_back_as_they_were) {
    Writer one = encoded(example()), two = {0};
    write_bytes(&two, one.items, one.count);
    write_bytes(&two, one.items, one.count);
    Profile profile = {0};
    CU_ASSERT_PTR_NULL_FATAL(profile_decode(two.items, two.count, &profile));
    CU_ASSERT_EQUAL_FATAL(profile.count, 2);
    const Recording *second = &profile.items[1];
    CU_ASSERT_STRING_EQUAL(second->launch.launch.target, "app.jar");
    CU_ASSERT_PTR_NULL(second->launch.launch.class_path);
    CU_ASSERT_EQUAL(second->classes.items[0].hash, UINT64_MAX);
    CU_ASSERT_EQUAL(second->methods.items[0].calls, UINT32_MAX);
    CU_ASSERT_EQUAL(second->methods.items[0].sites.items[0].cells.items[3], 1000);

    Writer again = {0};
    recording_encode(&again, second);
    CU_ASSERT(again.count == one.count && memcmp(again.items, one.items, one.count) == 0);
    profile_release(&profile);
    free(one.items);
    free(two.items);
    free(again.items);
}

UNIT_TEST(every_truncation_and_every_changed_byte_is_refused) {
    Writer bytes = encoded(example());
    for (size_t i = 0; i < bytes.count; i++) {
        CU_ASSERT_PTR_NOT_NULL(problem_with(bytes.items, i));
        bytes.items[i] ^= 0xA5;
        CU_ASSERT_PTR_NOT_NULL(problem_with(bytes.items, bytes.count));
        bytes.items[i] ^= 0xA5;
    }
    free(bytes.items);
}

UNIT_TEST(an_index_of_no_class_is_refused) {
    Recording recordings[] = {example(), example(), example()};
    recordings[0].methods.items[0].class_index = 2;
    recordings[1].methods.items[0].sites.items[0].cells.items[2] = 2;
    recordings[2].classes.items[1].proxy_interfaces.items[0] = 1;
    for (size_t i = 0; i < COUNT_OF(recordings); i++) {
        Writer bytes = encoded(recordings[i]);
        CU_ASSERT_PTR_NOT_NULL(problem_with(bytes.items, bytes.count));
        free(bytes.items);
    }
}

UNIT_TEST(paths_become_absolute_without_losing_parents) {
    AUTO_FREE char *list = path_list_absolute("/a/b", "./c//d/::/e/.:../f:lib/*");
    CU_ASSERT_STRING_EQUAL(list, "/a/b/c/d:/a/b:/e:/a/b/../f:/a/b/lib/*");
    AUTO_FREE char *root = path_absolute("/", ".");
    CU_ASSERT_STRING_EQUAL(root, "/");
}
