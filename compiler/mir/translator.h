// Translating one function of machine IR to MIR.
//
// Each register of the machine IR becomes a MIR register, and gets a home in the FrameArea if it has to
// outlive a call. No value stays in its register across a call: libmir gives a register one place for its
// whole life, so a single slow path in a loop would otherwise cost the loop its registers. After a call a
// value is *stale*, and is loaded from its home when it is next used, or at the end of the block.
//
// An INT32's upper half is undefined, as MIR leaves it. A reference's is zero.
#pragma once

#include "compiler/machine/allocation.h"
#include "compiler/mir/convention.h"
#include "compiler/mir/library.h"

typedef struct Variable {
    MIR_reg_t reg;
    float call_frequency; // of the calls that it outlives
    bool is_phi, is_stale;
    bool is_always_home; // stored where it is defined, rather than before each call
    bool stays_home;     // stale at the start of each block, since it is seldom used
    bool is_extended;    // an INT32 whose upper half is its sign
} Variable;

typedef struct Prototype {
    struct Prototype *next;
    MIR_item_t item;
    uint64_t signature;
} Prototype;

typedef LIST(MIR_insn_t) InstructionList;

typedef struct Translator {
    Compilation *compilation;
    MachineFunction *function;
    Allocation allocation; // liveness, and each home's offset in FrameArea.homes
    CodeBuffer *buffer;
    Variable *variables;
    IdList
        *outliving; // by position / 2, for each instruction that calls: what is live after it, but its result
    IdList touched; // the variables whose staleness differs from that at the start of a block
    bool is_always_linked; // the record is pushed by the prologue, rather than around each rare call

    MIR_context_t context;
    MIR_item_t item;
    InstructionList hot, cold, traps, *output; // in this order in the function; slow paths go among the traps
    LIST(MIR_mem_t) addresses;                 // see restore_addresses
    Prototype *prototypes;
    uint32_t name_count;
    MIR_reg_t thread, base, area, result, site;
    MIR_label_t *labels; // by block order
    MIR_label_t exit, unlinked_exit, deoptimize_exit, trap_exit;
} Translator;

// instructions.c
void add_instruction(Translator *translator, MIR_insn_code_t code, size_t count, MIR_op_t *operands);
#define ADD_INSTRUCTION(translator, code, ...) \
    add_instruction(translator, code, sizeof((MIR_op_t[]){__VA_ARGS__}) / sizeof(MIR_op_t), \
                    (MIR_op_t[]){__VA_ARGS__})
// Linking takes every address apart into arithmetic, and at level 1 nothing puts it together again. So a
// memory operand is added as a plain one, numbered in its alias field, and gets its address between linking
// and generation.
void restore_addresses(const Translator *translator);
void add_label(Translator *translator, MIR_label_t label);
void add_move(Translator *translator, MachineType type, MIR_op_t target, MIR_op_t source);
// Computes into a new integer register.
MIR_op_t add_temporary(Translator *translator, MIR_insn_code_t code, MIR_op_t left, MIR_op_t right);
MIR_op_t add_conversion(Translator *translator, MIR_insn_code_t code, MachineType type, MIR_op_t value);
// Moves bits, as MACHINE_MOVE does.
void add_bit_cast(Translator *translator, MachineType target_type, MIR_op_t target, MachineType source_type,
                  MIR_op_t source);
// Jumps if the condition holds.
void add_branch(Translator *translator, MachineCondition condition, MachineType type, MIR_op_t left,
                MIR_op_t right, MIR_label_t target);
// A plain C call. `result` is ignored if its type is VOID.
void add_call(Translator *translator, MIR_op_t function, MachineType result_type, MIR_op_t result,
              size_t count, const MachineType *types, const MIR_op_t *arguments);

MIR_op_t op_new_register(Translator *translator, MachineType type);
MIR_op_t op_register(const Translator *translator, MIR_reg_t reg);
MIR_op_t op_integer(const Translator *translator, int64_t value);
MIR_op_t op_pointer(const Translator *translator, const void *pointer);
MIR_op_t op_label(const Translator *translator, MIR_label_t label);
MIR_op_t op_memory(const Translator *translator, MachineType type, MIR_reg_t base, int64_t offset);
#define OP_THREAD(translator, type, member) \
    op_memory(translator, type, (translator)->thread, offsetof(Thread, member))
#define OP_AREA(translator, type, member) \
    op_memory(translator, type, (translator)->area, offsetof(FrameArea, member))

// variables.c
void variables_analyze(Translator *translator);
// The operand's value, in a register or as an integer constant.
MIR_op_t variable_use(Translator *translator, Operand operand);
// The register of a result. Call variable_defined once it has its value.
MIR_op_t variable_register(Translator *translator, uint32_t id);
void variable_defined(Translator *translator, uint32_t id);
// Brings the homes up to date, without changing what is stale.
void variables_save(Translator *translator, const uint32_t *ids, size_t count);
// Saves what the instruction's state needs and what outlives it; then, once it has called, makes the latter
// stale, or on a slow path loads it again at once.
void variables_before_call(Translator *translator, const MachineInstruction *instruction);
void variables_after_call(Translator *translator, const MachineInstruction *instruction);
void variables_restore(Translator *translator, const MachineInstruction *instruction);
// Loads what the successors expect in registers; and afterwards gets ready for the next block.
void variables_leave_block(Translator *translator, const MachineBlock *block);
void variables_reset(Translator *translator);

// arithmetic.c
bool arithmetic_needs_call(const MachineInstruction *instruction);
void translate_arithmetic(Translator *translator, const MachineInstruction *instruction);
// memory.c
void translate_memory(Translator *translator, const MachineInstruction *instruction);

// calls.c
void translate_prologue(Translator *translator, MIR_op_t stub, const MIR_op_t *words);
void translate_parameter(Translator *translator, const MachineInstruction *instruction,
                         const MIR_op_t *words);
void translate_exits(Translator *translator);
void translate_call(Translator *translator, const MachineInstruction *instruction);
void translate_poll(Translator *translator, const MachineInstruction *instruction);
// Calls a function of convention.h on the instruction's behalf.
void translate_helper(Translator *translator, const MachineInstruction *instruction, const void *function,
                      MachineType result_type, MIR_op_t result, size_t count, const MachineType *types,
                      const MIR_op_t *arguments);
// Out-of-line code that reports the instruction's trap and deoptimises.
MIR_label_t translate_trap(Translator *translator, const MachineInstruction *instruction);
