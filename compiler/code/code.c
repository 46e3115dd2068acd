// The life of compiled code; see code.h.
#include "compiler/code/frames.h"
#include "compiler/code/spaces.h"
#include "runtime/base/flags.h"
#include "runtime/classes/class.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

FLAG_BOOL(DumpPerfMapAtExit, false, "Write /tmp/perf-PID.map, which tells perf the names of compiled code");
FLAG_TEXT(DumpCodeAtExit, NULL, "Write the two code spaces to files with this name and .image and .jit");

// A sweep stops every thread, so it waits until there is this much to gain.
enum { SWEEP_THRESHOLD = 4 * MEGABYTE };

// Never held across a safepoint.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(CompiledCode *) retired;
static size_t bytes_retired; // since the last sweep
static bool has_run_out;     // likewise

const void *code_entry(const CompiledCode *code) {
    return region_address(code->start);
}

bool code_is_in_image(const CompiledCode *code) {
    return code->start < REGION_JIT_CODE;
}

CompiledCode *code_find(const void *pc) {
    _Static_assert(REGION_IMAGE_CODE < REGION_JIT_CODE && REGION_JIT_CODE < REGION_JIT_DATA,
                   "the order of spaces");
    uintptr_t offset = (uintptr_t)pc - (uintptr_t)region_base;
    if (offset < STUBS_END || offset >= REGION_JIT_DATA)
        return NULL;
    return offset < REGION_JIT_CODE ? image_space_find((uint32_t)offset) : jit_space_find((uint32_t)offset);
}

void code_buffer_copy(const CodeBuffer *buffer, uint8_t *target, uint32_t start) {
    memcpy(target, buffer->instructions, buffer->size);
    for (uint32_t i = 0; i < buffer->relocation_count; i++) {
        uint32_t field;
        memcpy(&field, target + buffer->relocations[i].offset, sizeof field);
        field += (uint32_t)buffer->relocations[i].factor * start;
        memcpy(target + buffer->relocations[i].offset, &field, sizeof field);
    }
}

static CompiledCode *install_locked(const CodeBuffer *buffer, unsigned tier) {
    static CompiledCode *spare; // left over from a failed attempt
    const MachineFunction *function = buffer->function;
    size_t table_size = buffer->tables.count;
    image_space_add_stubs();
    CompiledCode *code = function->is_for_image ? NULL : spare;
    if (!code)
        code =
            arena_allocate_cold(arena_permanent(), sizeof *code + (function->is_for_image ? table_size : 0));
    uint8_t *tables = function->is_for_image ? (uint8_t *)(code + 1) : allocate_zeroed(table_size + 1);
    *code = (CompiledCode){.method = function->method,
                           .size = buffer->size,
                           .frame_size = (uint16_t)buffer->frame_size,
                           .stack_check_size = (uint8_t)buffer->stack_check_size,
                           .site_count = buffer->sites.count,
                           .tables = memcpy(tables, buffer->tables.items, table_size),
                           .tier = (uint8_t)tier,
                           .is_loop_entry = function->is_loop_entry};
    if (function->is_for_image)
        return image_space_add(code, buffer) ? code : NULL;
    spare = NULL;
    if (jit_space_add(code, buffer))
        return code;
    free(tables);
    spare = code;
    has_run_out = true;
    return NULL;
}

CompiledCode *code_install(const CodeBuffer *buffer, unsigned tier) {
    pthread_mutex_lock(&lock);
    CompiledCode *code = install_locked(buffer, tier);
    pthread_mutex_unlock(&lock);
    return code;
}

void code_retire(CompiledCode *code) {
    pthread_mutex_lock(&lock);
    if (code->state == CODE_LIVE) {
        code->state = CODE_RETIRED;
        if (!code_is_in_image(code)) {
            VECTOR_PUSH(retired, code);
            bytes_retired += code->size;
        }
    }
    pthread_mutex_unlock(&lock);
}

bool code_wants_sweep(void) {
    pthread_mutex_lock(&lock);
    bool wanted = bytes_retired >= (has_run_out ? 1 : SWEEP_THRESHOLD);
    pthread_mutex_unlock(&lock);
    return wanted;
}

static void reprieve(MappedFrame *frame, UNUSED void *context) {
    if (frame->code->state == CODE_FREED)
        frame->code->state = CODE_RETIRED;
}

void code_sweep(Thread *thread) {
    safepoint_begin(thread);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < retired.count; i++)
        retired.items[i]->state = CODE_FREED;
    mapped_frames_for_each(reprieve, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < retired.count; i++) {
        CompiledCode *code = retired.items[i];
        if (code->state == CODE_RETIRED) {
            retired.items[kept++] = code;
            continue;
        }
        jit_space_remove(code);
        free((void *)code->tables);
        code->tables = NULL;
    }
    retired.count = kept;
    bytes_retired = 0;
    has_run_out = false;
    jit_space_tidy();
    pthread_mutex_unlock(&lock);
    safepoint_end(thread);
}

void code_print_name(FILE *file, const Method *method, unsigned tier, bool is_loop_entry) {
    AUTO_FREE char *name = method_external_name(method);
    fprintf(file, "%s [tier %u%s]\n", name, tier, is_loop_entry ? ", loop" : "");
}

void code_report_fault(Thread *thread, const CompiledCode *code, const void *pc) {
    fprintf(stderr, "aotc: fault at offset %#x of ", region_offset(pc) - code->start);
    code_print_name(stderr, code->method, code->tier, code->is_loop_entry);
    thread->frame->mapped[MAPPED_RETURN_SLOT] = NULL;
}

// perf only consults its map for memory that belongs to no file.
void code_prepare_perf_map(void) {
    if (DumpPerfMapAtExit)
        image_space_make_anonymous();
}

static void write_perf_line(const CompiledCode *code, void *file) {
    fprintf(file, "%lx %x ", (uintptr_t)code_entry(code), code->size);
    if (code->method)
        code_print_name(file, code->method, code->tier, code->is_loop_entry);
    else
        fputs("unloaded code\n", file);
}

static FILE *create_report(const char *path) {
    FILE *file = fopen(path, "we");
    if (!file)
        fprintf(stderr, "aotc: cannot write %s: %m\n", path);
    return file;
}

static void write_perf_map(void) {
    AUTO_FREE char *path = format_text("/tmp/perf-%d.map", getpid());
    FILE *file = create_report(path);
    if (!file)
        return;
    fprintf(file, "%lx %x stubs\n", (uintptr_t)region_address(STUB_BRIDGE), STUBS_END - STUB_BRIDGE);
    image_space_for_each(write_perf_line, file);
    jit_space_for_each(write_perf_line, file);
    fclose(file);
}

static void dump_space(Space space, size_t size, const char *suffix) {
    AUTO_FREE char *path = format_text("%s.%s", DumpCodeAtExit, suffix);
    FILE *file = create_report(path);
    if (!file)
        return;
    fwrite(space_start(space), 1, size, file);
    fclose(file);
}

void code_before_exit(void) {
    if (!DumpPerfMapAtExit && !DumpCodeAtExit)
        return;
    pthread_mutex_lock(&lock);
    if (DumpPerfMapAtExit)
        write_perf_map();
    if (DumpCodeAtExit) {
        dump_space(SPACE_IMAGE_CODE, space_used(SPACE_IMAGE_CODE), "image");
        dump_space(SPACE_JIT_CODE, jit_space_extent(), "jit");
    }
    pthread_mutex_unlock(&lock);
}
