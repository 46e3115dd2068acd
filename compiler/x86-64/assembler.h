// An assembler for x86-64.
//
// Jumps and padding are not written at once: they are gaps in the stream of bytes, whose sizes
// assembler_finish settles, so each jump gets the shortest form that reaches. A position in the code is
// therefore a Label.
#pragma once

#include "compiler/code/buffer.h"

// clang-format off
enum {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0, XMM15 = XMM0 + 15,
    REGION_REGISTER = R14, THREAD_REGISTER = R15, NO_INDEX = RSP,
};

// The processor's condition codes. Flipping the lowest bit negates one.
typedef enum Flags {
    IF_OVERFLOW, IF_NO_OVERFLOW, IF_BELOW, IF_ABOVE_EQUAL, IF_EQUAL, IF_NOT_EQUAL, IF_BELOW_EQUAL, IF_ABOVE,
    IF_SIGN, IF_NO_SIGN, IF_PARITY, IF_NO_PARITY, IF_LESS, IF_GREATER_EQUAL, IF_LESS_EQUAL, IF_GREATER,
    ALWAYS,
} Flags;

// The operations that share an encoding, by their opcode extensions.
typedef enum Arithmetic { X86_ADD, X86_OR, X86_AND = 4, X86_SUB, X86_XOR, X86_CMP } Arithmetic;
typedef enum Shift { X86_ROL, X86_ROR, X86_SHL = 4, X86_SHR, X86_SAR = 7 } Shift;
typedef enum Unary { X86_NOT = 2, X86_NEG, X86_MUL, X86_IMUL_WIDE, X86_DIV, X86_IDIV } Unary;

// An opcode's bytes, with a mandatory prefix in the top byte. The byte forms of those marked * are one less.
typedef uint32_t Encoding;
enum {
    X86_MOVSXD = 0x63, X86_TEST = 0x85 /* * */, X86_XCHG = 0x87, X86_STORE = 0x89 /* * */, X86_LOAD = 0x8B,
    X86_LEA = 0x8D, X86_MOVUPS = 0x0F10, X86_MOVUPS_STORE = 0x0F11,
    X86_MOVSS = 0x0F10, X86_MOVSS_STORE = 0x0F11, X86_MOVAPS = 0x0F28, X86_CVTSI2SS = 0x0F2A,
    X86_CVTTSS2SI = 0x0F2C, X86_UCOMISS = 0x0F2E, X86_CMOV = 0x0F40, X86_SQRTSS = 0x0F51, X86_ANDPS = 0x0F54,
    X86_ORPS = 0x0F56, X86_XORPS = 0x0F57, X86_ADDSS = 0x0F58, X86_MULSS = 0x0F59, X86_CVTSS2SD = 0x0F5A,
    X86_SUBSS = 0x0F5C, X86_MINSS = 0x0F5D, X86_DIVSS = 0x0F5E, X86_MAXSS = 0x0F5F, X86_MOVD = 0x0F6E,
    X86_MOVD_STORE = 0x0F7E, X86_SETCC = 0x0F90, X86_IMUL = 0x0FAF, X86_CMPXCHG = 0x0FB1, X86_MOVZX_BYTE = 0x0FB6,
    X86_MOVZX_WORD = 0x0FB7, X86_POPCNT = 0x0FB8, X86_BSF = 0x0FBC, X86_BSR = 0x0FBD, X86_MOVSX_BYTE = 0x0FBE,
    X86_MOVSX_WORD = 0x0FBF, X86_XADD = 0x0FC1, X86_CMPSS = 0x0FC2, X86_ROUNDSS = 0x0F3A0A,
    X86_RORX = 0x0F3AF0,
};
#define PREFIX_66 0x66000000U
#define PREFIX_F2 0xF2000000U
#define PREFIX_F3 0xF3000000U

// Instructions without operands.
enum { X86_CDQ = 0x99, X86_RET = 0xC3, X86_INT3 = 0xCC, X86_LOCK = 0xF0, X86_CQO = 0x9948, X86_PAUSE = 0x90F3 };
// clang-format on

typedef uint32_t Label; // never 0

typedef enum __attribute__((packed)) PlaceKind {
    PLACE_REGISTER,
    PLACE_MEMORY,
    PLACE_IMMEDIATE,
    PLACE_POOL, // the constant at the label `value`; the instruction cannot have an immediate
} PlaceKind;

// An instruction's operand.
typedef struct Place {
    PlaceKind kind;
    uint8_t base; // or the register itself
    uint8_t index, shift;
    int64_t value; // a displacement or an immediate
} Place;

static inline Place in_register(unsigned physical) {
    return (Place){.kind = PLACE_REGISTER, .base = (uint8_t)physical};
}

static inline Place in_array(unsigned base, unsigned index, unsigned shift, int64_t displacement) {
    return (Place){PLACE_MEMORY, (uint8_t)base, (uint8_t)index, (uint8_t)shift, displacement};
}

static inline Place in_memory(unsigned base, int64_t displacement) {
    return in_array(base, NO_INDEX, 0, displacement);
}

static inline Place immediate(int64_t value) {
    return (Place){.kind = PLACE_IMMEDIATE, .value = value};
}

static inline bool place_is(Place place, unsigned physical) {
    return place.kind == PLACE_REGISTER && place.base == physical;
}

typedef struct Position {
    uint32_t offset, gaps_before;
} Position;

typedef struct Assembler {
    Compilation *compilation;
    LIST(uint8_t) bytes;
    LIST(Position) labels;
    LIST(struct Gap) gaps;
    LIST(struct Patch) patches;
    LIST(struct PoolEntry) pool;
} Assembler;

Label assembler_label(Assembler *assembler);
void assembler_bind(Assembler *assembler, Label label);
Label assembler_here(Assembler *assembler);
void assembler_align(Assembler *assembler, unsigned alignment);
// The low `size` bytes of `value`.
void assembler_data(Assembler *assembler, uint64_t value, unsigned size);
// Replaces the last four bytes with the region offset of the label.
void assembler_patch_offset(Assembler *assembler, Label label);
Place assembler_constant(Assembler *assembler, int64_t bits);
// Fills in the instructions and relocations of `buffer`. Afterwards, labels have offsets.
void assembler_finish(Assembler *assembler, CodeBuffer *buffer);
uint32_t assembler_offset(const Assembler *assembler, Label label);

// `width` is the operand size in bytes. For an instruction that has none, it is 4.
void x86_encode(Assembler *assembler, unsigned width, Encoding encoding, unsigned physical, Place place);
// With a VEX prefix, and `source` as a further register operand, or 0. `width` may be 16 or 32 too.
void x86_encode_vex(Assembler *assembler, unsigned width, Encoding encoding, unsigned physical,
                    unsigned source, Place place);
void x86_plain(Assembler *assembler, unsigned instruction);
// Between any two places, of either kind of register; it uses rax if both are in memory. A move of 4 bytes
// from a register to itself is left out. It keeps the flags.
void x86_move(Assembler *assembler, unsigned width, Place target, Place source);
// The same, but shorter for a zero at the price of the flags.
void x86_load(Assembler *assembler, unsigned width, unsigned target, Place source);
// At most one operand is in memory.
void x86_arithmetic(Assembler *assembler, unsigned width, Arithmetic operation, Place target, Place source);
void x86_test(Assembler *assembler, unsigned width, Place left, Place right);
void x86_unary(Assembler *assembler, unsigned width, Unary operation, Place place);
void x86_multiply(Assembler *assembler, unsigned width, unsigned target, Place source, int32_t factor);
// `count` is an immediate or rcx.
void x86_shift(Assembler *assembler, unsigned width, Shift shift, unsigned target, Place count);
// shlx, shrx or sarx.
void x86_shift_bmi2(Assembler *assembler, unsigned width, Shift shift, unsigned target, Place source,
                    unsigned count);
void x86_swap_bytes(Assembler *assembler, unsigned width, unsigned physical);
// The ss or sd form of an instruction that is named by its ss form.
void x86_scalar(Assembler *assembler, unsigned width, Encoding encoding, unsigned physical, Place place);
void x86_push(Assembler *assembler, Place place);
void x86_pop(Assembler *assembler, unsigned physical);

void x86_jump(Assembler *assembler, Flags condition, Label label);
void x86_jump_indirect(Assembler *assembler, Place place);
void x86_call_indirect(Assembler *assembler, Place place);
// To a region offset.
void x86_jump_far(Assembler *assembler, Flags condition, uint32_t target);
void x86_call_far(Assembler *assembler, uint32_t target);
