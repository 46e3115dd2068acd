// The stubs of code/stubs.h, and the handler that turns a fault into a call of one.
#include "compiler/code/sites.h"
#include "compiler/machine/builder.h"
#include "compiler/x86-64/emitter.h"

#include <signal.h>
#include <ucontext.h>

enum { ARGUMENT_REGISTERS = INTEGER_ARGUMENT_REGISTERS + FLOATING_ARGUMENT_REGISTERS };

static const uint8_t preserved_by_c[] = {RBX, RBP, R12, R13, R14, R15};

#define IN_THREAD(member) in_memory(THREAD_REGISTER, offsetof(Thread, member))

// The record is in r11.
static Place in_record(unsigned word) {
    return in_memory(R11, (int64_t)(offsetof(Frame, mapped) + word * sizeof(void *)));
}

static void move(Assembler *assembler, unsigned target, unsigned source) {
    x86_load(assembler, 8, target, in_register(source));
}

static void adjust_stack(Assembler *assembler, int64_t bytes) {
    x86_arithmetic(assembler, 8, X86_ADD, in_register(RSP), immediate(bytes));
}

// Tells the stack walker that the return address is `depth` bytes above the stack pointer.
static void note_exit(Assembler *assembler, size_t depth, bool has_registers) {
    x86_load(assembler, 8, R11, IN_THREAD(frame));
    x86_encode(assembler, 8, X86_LEA, R10, in_memory(RSP, (int64_t)depth));
    x86_move(assembler, 8, in_record(MAPPED_RETURN_SLOT), in_register(R10));
    x86_move(assembler, 8, in_record(MAPPED_REGISTERS), has_registers ? in_register(RSP) : immediate(0));
}

// Calls an entry of the runtime table with the thread as its first argument. `index` is a constant or rax.
static void call_entry(Assembler *assembler, Place index) {
    move(assembler, RDI, THREAD_REGISTER);
    x86_load(assembler, 8, R11, IN_THREAD(runtime_table));
    x86_call_indirect(assembler, index.kind == PLACE_IMMEDIATE ? in_memory(R11, index.value * 8)
                                                               : in_array(R11, RAX, 3, 0));
}

static void test_exception(Assembler *assembler) {
    x86_arithmetic(assembler, 4, X86_CMP, IN_THREAD(exception), immediate(0));
}

static void return_or_throw(Assembler *assembler) {
    test_exception(assembler);
    x86_jump_far(assembler, IF_NOT_EQUAL, STUB_THROW);
    x86_plain(assembler, X86_RET);
}

// rax is the return slot that the unwinder has chosen.
static void continue_unwound(Assembler *assembler) {
    move(assembler, RSP, RAX);
    x86_pop(assembler, RAX);
    x86_jump_indirect(assembler, in_register(RAX));
}

static void emit_bridge(Assembler *assembler) {
    size_t depth = offsetof(Arguments, return_address);
    adjust_stack(assembler, -(int64_t)depth);
    for (unsigned i = 0; i < ARGUMENT_REGISTERS; i++)
        x86_move(assembler, 8, in_memory(RSP, (int64_t)i * 8), x86_argument_place(i));
    note_exit(assembler, depth, false);
    move(assembler, RSI, RAX);
    move(assembler, RDX, RSP);
    call_entry(assembler, immediate(ENTRY_BRIDGE));
    adjust_stack(assembler, (int64_t)depth);
    move(assembler, XMM0, RAX);
    return_or_throw(assembler);
}

static void emit_enter(Assembler *assembler) {
    for (size_t i = 0; i < sizeof preserved_by_c; i++)
        x86_push(assembler, in_register(preserved_by_c[i]));
    move(assembler, THREAD_REGISTER, RDI);
    move(assembler, REGION_REGISTER, R9);
    move(assembler, RBX, RSI);
    move(assembler, R10, RCX);
    x86_load(assembler, 4, RAX, in_register(R8));
    x86_load(assembler, 8, R11, IN_THREAD(frame));
    x86_move(assembler, 8, in_record(MAPPED_ENTRY_STACK), in_register(RSP));

    // An odd number of words aligns the stack. The extra one, if any, is never read.
    Label next = assembler_label(assembler);
    x86_arithmetic(assembler, 8, X86_OR, in_register(RDX), immediate(1));
    assembler_bind(assembler, next);
    x86_push(assembler, in_array(RBX, RDX, 3, sizeof(Arguments) - 8));
    x86_arithmetic(assembler, 8, X86_SUB, in_register(RDX), immediate(1));
    x86_jump(assembler, IF_NOT_EQUAL, next);
    for (unsigned i = 0; i < ARGUMENT_REGISTERS; i++)
        x86_move(assembler, 8, x86_argument_place(i), in_memory(RBX, (int64_t)i * 8));
    x86_call_indirect(assembler, in_register(R10));

    x86_load(assembler, 8, R11, IN_THREAD(frame));
    x86_load(assembler, 8, RSP, in_record(MAPPED_ENTRY_STACK));
    for (size_t i = sizeof preserved_by_c; i-- > 0;)
        x86_pop(assembler, preserved_by_c[i]);
    x86_plain(assembler, X86_RET);
}

// The index is in rax, and the arguments are where C wants them.
static void emit_runtime(Assembler *assembler) {
    note_exit(assembler, 0, false);
    x86_push(assembler, in_register(RAX));
    call_entry(assembler, in_register(RAX));
    x86_pop(assembler, RCX);
    return_or_throw(assembler);
}

static void emit_throw(Assembler *assembler) {
    move(assembler, RSI, RSP);
    x86_push(assembler, in_register(RAX));
    call_entry(assembler, immediate(ENTRY_UNWIND));
    continue_unwound(assembler);
}

static void save_registers(Assembler *assembler) {
    adjust_stack(assembler, -(int64_t)sizeof(SavedRegisters));
    FOR_EACH_REGISTER(physical, target_integer_registers | target_floating_registers | register_bit(RAX))
        x86_move(assembler, 8, in_memory(RSP, (int64_t)physical * 8), in_register(physical));
}

// The index has been pushed after the return address.
static void emit_rare_body(Assembler *assembler) {
    size_t depth = sizeof(SavedRegisters) + 8;
    Label restore = assembler_label(assembler), unwound = assembler_label(assembler);
    save_registers(assembler);
    note_exit(assembler, depth, true);
    move(assembler, RSI, RAX);
    for (unsigned i = 2; i < INTEGER_ARGUMENT_REGISTERS; i++)
        x86_load(assembler, 8, x86_argument_registers[i], in_memory(R10, (int64_t)(i - 1) * 8));
    x86_load(assembler, 8, RAX, in_memory(R10, -8));
    call_entry(assembler, in_register(RAX));
    test_exception(assembler);
    x86_jump(assembler, IF_EQUAL, restore);
    x86_encode(assembler, 8, X86_LEA, RSI, in_memory(RSP, (int64_t)depth));
    call_entry(assembler, immediate(ENTRY_UNWIND));
    test_exception(assembler);
    assembler_bind(assembler, restore);
    FOR_EACH_REGISTER(physical, target_integer_registers | target_floating_registers)
        x86_move(assembler, 8, in_register(physical), in_memory(RSP, (int64_t)physical * 8));
    x86_jump(assembler, IF_NOT_EQUAL, unwound);
    adjust_stack(assembler, (int64_t)depth);
    x86_plain(assembler, X86_RET);
    assembler_bind(assembler, unwound);
    continue_unwound(assembler);
}

// The lazy entry makes the stack look as if the call had not returned yet. The C function leaves the record
// pointing at the frame's own return address.
static void emit_deoptimize(Assembler *assembler) {
    x86_push(assembler, in_memory(RSP, 0));
    CHECK(assembler->bytes.count == STUB_DEOPTIMIZE - STUB_DEOPTIMIZE_LAZILY);
    save_registers(assembler);
    note_exit(assembler, sizeof(SavedRegisters), true);
    x86_arithmetic(assembler, 8, X86_AND, in_register(RSP), immediate(-16));
    call_entry(assembler, immediate(ENTRY_DEOPTIMIZE));
    x86_load(assembler, 8, R11, IN_THREAD(frame));
    x86_load(assembler, 8, RSP, in_record(MAPPED_RETURN_SLOT));
    move(assembler, XMM0, RAX);
    return_or_throw(assembler);
}

static void emit_rare_entries(Assembler *assembler) {
    for (int index = 0; index < CODE_RUNTIME_LIMIT; index++) {
        x86_push(assembler, immediate(index));
        x86_jump_far(assembler, ALWAYS, STUB_RARE_BODY);
        assembler_align(assembler, STUB_RARE_SIZE);
    }
}

static void write_stub(Compilation *compilation, uint8_t *stubs, void (*emit)(Assembler *assembler),
                       uint32_t start, uint32_t end) {
    Assembler assembler = {.compilation = compilation};
    CodeBuffer buffer = {0};
    emit(&assembler);
    assembler_finish(&assembler, &buffer);
    CHECK(buffer.size <= end - start);
    code_buffer_copy(&buffer, stubs + (start - STUB_BRIDGE), start);
}

void target_write_stubs(uint8_t *stubs) {
    Compilation memory = {0};
    write_stub(&memory, stubs, emit_bridge, STUB_BRIDGE, STUB_ENTER);
    write_stub(&memory, stubs, emit_enter, STUB_ENTER, STUB_RUNTIME);
    write_stub(&memory, stubs, emit_runtime, STUB_RUNTIME, STUB_THROW);
    write_stub(&memory, stubs, emit_throw, STUB_THROW, STUB_RARE_BODY);
    write_stub(&memory, stubs, emit_rare_body, STUB_RARE_BODY, STUB_DEOPTIMIZE_LAZILY);
    write_stub(&memory, stubs, emit_deoptimize, STUB_DEOPTIMIZE_LAZILY, STUB_RARE);
    write_stub(&memory, stubs, emit_rare_entries, STUB_RARE, STUBS_END);
    compilation_release(&memory);
}

bool target_handle_fault(Thread *thread, int signal, void *address, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const char *pc = (const char *)registers[REG_RIP];
    const CompiledCode *code = code_find(pc);
    if (!code)
        return false;
    Site site;
    if (signal != SIGSEGV || (uintptr_t)address - (uintptr_t)region_base >= MACHINE_NULL_LIMIT ||
        !site_find(code, pc + 1, &site)) {
        code_report_fault(thread, code, pc);
        return false;
    }
    registers[REG_RSP] -= 8;
    *(const char **)registers[REG_RSP] = pc + 1;
    registers[REG_RIP] = (greg_t)region_address(STUB_DEOPTIMIZE);
    return true;
}
