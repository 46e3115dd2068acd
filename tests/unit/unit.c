// The program that runs the unit tests: unit-tests [SUITE [TEST]].
#include "tests/unit/unit.h"

#include "cli/java_options.h"
#include "runtime/classes/loader.h"
#include "runtime/heap/heap.h"
#include "runtime/jdk/boot.h"
#include "runtime/threads/thread.h"

#include <CUnit/TestRun.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int boot_and_run(Thread *thread, void *body) {
    loaders_bootstrap(thread);
    boot_jdk(thread);
    ((void (*)(Thread *))body)(thread);
    return 0;
}

void unit_run_in_vm(void (*body)(Thread *thread)) {
    java_options_apply(NULL, &(CommandLine){0});
    region_reserve();
    heap_start();
    thread_run_main(boot_and_run, (void *)body);
}

static pid_t start_child(void) {
    fflush(NULL);
    pid_t child = fork();
    CHECK(child >= 0);
    return child;
}

static int await_child(pid_t child) {
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

bool unit_fails_with(void (*function)(void), const char *text) {
    FILE *errors = tmpfile();
    CHECK(errors);
    pid_t child = start_child();
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        function();
        _exit(0);
    }
    int status = await_child(child);
    char message[BUFSIZ] = "";
    rewind(errors);
    size_t length = fread(message, 1, sizeof message - 1, errors);
    fclose(errors);
    return status != 0 && length > 0 && strstr(message, text);
}

static bool run_with_cunit(const UnitTest *test) {
    CHECK(CU_initialize_registry() == CUE_SUCCESS);
    CHECK(CU_add_test(CU_add_suite(test->file, NULL, NULL), test->name, test->function));
    CU_run_all_tests();
    for (const CU_FailureRecord *failure = CU_get_failure_list(); failure; failure = failure->pNext)
        printf("%s:%u: %s\n", failure->strFileName, failure->uiLineNumber, failure->strCondition);
    if (CU_get_number_of_asserts() == 0)
        puts("it asserts nothing");
    return CU_get_number_of_asserts() > 0 && CU_get_number_of_failures() == 0;
}

static bool run_in_child(const UnitTest *test) {
    pid_t child = start_child();
    if (child == 0) {
        bool passed = run_with_cunit(test);
        fflush(NULL);
        _exit(!passed);
    }
    int status = await_child(child);
    if (status != 0)
        printf("FAILED %s in %s%s%s\n", test->name, test->file, WIFSIGNALED(status) ? ": " : "",
               WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
    return status == 0;
}

int main(int count, char **words) {
    AUTO_FREE char *file = count > 1 ? format_text("%s_test.c", words[1]) : NULL;
    int chosen = 0, passed = 0;
    TABLE_FOR_EACH(UnitTest, test, aotc_unit_tests) {
        if ((file && strcmp(basename(test->file), file) != 0) ||
            (count > 2 && strcmp(test->name, words[2]) != 0))
            continue;
        chosen++;
        passed += run_in_child(test);
    }
    printf("%d of %d unit tests passed\n", passed, chosen);
    return chosen == 0 || passed < chosen;
}
