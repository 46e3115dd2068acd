// Limits of the machine and of control groups, version 1 and 2.
#include "runtime/memory/machine.h"

#include "runtime/base/flags.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

FLAG_BOOL(UseContainerSupport, true, "Honour the memory and processor limits of the control group");
FLAG_INT(ActiveProcessorCount, -1, -1, INT_MAX, "The number of processors to use and report");

// Reads a small file as text. It is empty if there is none.
static void read_text(const char *path, char *text, size_t capacity) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, capacity - 1);
    text[length < 0 ? 0 : length] = 0;
    if (file >= 0)
        close(file);
}

static bool list_contains(char *list, const char *name) {
    for (const char *item; (item = strsep(&list, ","));)
        if (strcmp(item, name) == 0)
            return true;
    return false;
}

// The smallest limit that `read_limit` finds from this process's group up to the root, or UINT64_MAX.
// A container sees only its own group, as the root, whatever path it is told.
static uint64_t group_limit(const char *controller,
                            uint64_t (*read_limit)(const char *folder, bool unified)) {
    if (!UseContainerSupport)
        return UINT64_MAX;
    char groups[4096];
    read_text("/proc/self/cgroup", groups, sizeof groups);
    char *path = NULL;
    bool unified = true;
    for (char *rest = groups, *line; unified && (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (line && !*controllers)
            path = line;
        else if (line && list_contains(controllers, controller))
            path = line, unified = false;
    }
    uint64_t smallest = UINT64_MAX;
    if (path && strcmp(path, "/") == 0)
        *path = 0;
    while (path) {
        char folder[sizeof groups + 64];
        snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", unified ? "." : controller, path);
        uint64_t limit = read_limit(folder, unified);
        smallest = limit < smallest ? limit : smallest;
        char *last = strrchr(path, '/');
        if (!last)
            break;
        *last = 0;
    }
    return smallest;
}

// The positive number in column 0 or 1 of a file, or 0.
static uint64_t read_number(const char *folder, const char *name, int column) {
    char path[PATH_MAX + 128], text[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    read_text(path, text, sizeof text);
    const char *start = column ? strchrnul(text, ' ') : text;
    long long number = strtoll(start, NULL, 10);
    return number > 0 ? (uint64_t)number : 0;
}

static uint64_t read_memory_limit(const char *folder, bool unified) {
    uint64_t limit = read_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", 0);
    return limit ? limit : UINT64_MAX;
}

static uint64_t read_processor_limit(const char *folder, bool unified) {
    uint64_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    uint64_t period = quota ? read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified) : 0;
    return period ? (quota + period - 1) / period : UINT64_MAX;
}

size_t machine_physical_memory(void) {
    struct sysinfo information;
    sysinfo(&information);
    return (size_t)information.totalram * information.mem_unit;
}

size_t machine_usable_memory(void) {
    size_t physical = machine_physical_memory();
    uint64_t limit = group_limit("memory", read_memory_limit);
    return limit < physical ? limit : physical;
}

static int processor_count;

static void count_processors(void) {
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : get_nprocs();
    uint64_t limit = group_limit("cpu", read_processor_limit);
    processor_count = limit < (uint64_t)count ? (int)limit : count;
}

int machine_processor_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (ActiveProcessorCount > 0)
        return (int)ActiveProcessorCount;
    pthread_once(&once, count_processors);
    return processor_count;
}
