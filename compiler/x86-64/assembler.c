#include "compiler/x86-64/assembler.h"

#include <string.h>

enum { PADDING = ALWAYS + 1, SHORT_JUMP_SIZE = 2, RELAXATION_ROUNDS = 4, POOL_ENTRIES_TO_SEARCH = 32 };

typedef struct Gap {
    uint32_t offset; // in the stream of bytes
    uint32_t growth; // the sizes of this gap and all before it
    Label target;    // or the alignment
    uint8_t condition, size;
} Gap;

typedef enum PatchKind { PATCH_DISTANCE, PATCH_REGION_OFFSET, PATCH_FAR } PatchKind;

// The four bytes before `end`.
typedef struct Patch {
    Position end;
    PatchKind kind;
    uint32_t target; // a label, or for PATCH_FAR a region offset
} Patch;

typedef struct PoolEntry {
    int64_t bits;
    Label label;
} PoolEntry;

static bool fits_byte(int64_t value) {
    return value == (int8_t)value;
}

static Position position(const Assembler *assembler) {
    return (Position){assembler->bytes.count, assembler->gaps.count};
}

Label assembler_label(Assembler *assembler) {
    LIST_PUSH(assembler->compilation, assembler->labels, (Position){UINT32_MAX, 0});
    return assembler->labels.count;
}

void assembler_bind(Assembler *assembler, Label label) {
    assembler->labels.items[label - 1] = position(assembler);
}

Label assembler_here(Assembler *assembler) {
    LIST_PUSH(assembler->compilation, assembler->labels, position(assembler));
    return assembler->labels.count;
}

// Where the next instruction goes, with room for the longest.
static uint8_t *reserve(Assembler *assembler) {
    while (UNLIKELY(assembler->bytes.count + 16 > assembler->bytes.capacity))
        assembler->bytes.items =
            compilation_grow(assembler->compilation, assembler->bytes.items, &assembler->bytes.capacity, 1);
    return assembler->bytes.items + assembler->bytes.count;
}

void assembler_data(Assembler *assembler, uint64_t value, unsigned size) {
    memcpy(reserve(assembler), &value, sizeof value);
    assembler->bytes.count += size;
}

static void patch(Assembler *assembler, PatchKind kind, uint32_t target) {
    LIST_PUSH(assembler->compilation, assembler->patches, (Patch){position(assembler), kind, target});
}

void assembler_patch_offset(Assembler *assembler, Label label) {
    patch(assembler, PATCH_REGION_OFFSET, label);
}

void assembler_align(Assembler *assembler, unsigned alignment) {
    LIST_PUSH(assembler->compilation, assembler->gaps,
              (Gap){assembler->bytes.count, 0, alignment, PADDING, 0});
}

Place assembler_constant(Assembler *assembler, int64_t bits) {
    uint32_t count = assembler->pool.count;
    for (uint32_t i = count; i > 0 && i + POOL_ENTRIES_TO_SEARCH > count; i--)
        if (assembler->pool.items[i - 1].bits == bits)
            return (Place){.kind = PLACE_POOL, .value = assembler->pool.items[i - 1].label};
    Label label = assembler_label(assembler);
    LIST_PUSH(assembler->compilation, assembler->pool, (PoolEntry){bits, label});
    return (Place){.kind = PLACE_POOL, .value = label};
}

// Writes the ModRM byte and what follows it from `next` on, and ends the instruction there.
static void encode_place(Assembler *assembler, uint8_t *next, unsigned physical, Place place) {
    unsigned field = (physical & 7) << 3, base = place.base & 7, displacement_size = 0;
    if (place.kind == PLACE_REGISTER) {
        *next++ = (uint8_t)(0xC0 | field | base);
    } else if (place.kind == PLACE_POOL) {
        *next++ = (uint8_t)(field | RBP);
        displacement_size = 4;
    } else {
        displacement_size = !place.value && base != RBP ? 0 : fits_byte(place.value) ? 1 : 4;
        bool has_sib = place.index != NO_INDEX || base == RSP;
        unsigned mode = displacement_size == 4 ? 2 : displacement_size;
        *next++ = (uint8_t)(mode << 6 | field | (has_sib ? RSP : base));
        if (has_sib)
            *next++ = (uint8_t)(place.shift << 6 | (place.index & 7) << 3 | base);
    }
    memcpy(next, &place.value, 4);
    assembler->bytes.count = (uint32_t)(next + displacement_size - assembler->bytes.items);
    if (place.kind == PLACE_POOL)
        patch(assembler, PATCH_DISTANCE, (Label)place.value);
}

// The W, R, X and B bits.
static unsigned extension_bits(unsigned width, unsigned physical, Place place) {
    return (width & 8) | (physical & 8) >> 1 | (place.index & 8) >> 2 | (place.base & 8) >> 3;
}

void x86_encode(Assembler *assembler, unsigned width, Encoding encoding, unsigned physical, Place place) {
    uint8_t *next = reserve(assembler);
    if (width == 2)
        *next++ = 0x66;
    if (encoding >> 24)
        *next++ = (uint8_t)(encoding >> 24);
    unsigned bits = extension_bits(width, physical, place);
    // Without a REX prefix, the byte registers from 4 on are ah to bh.
    if (bits || (width == 1 && (physical >= RSP || (place.kind == PLACE_REGISTER && place.base >= RSP))))
        *next++ = (uint8_t)(0x40 | bits);
    if (encoding & 0xFF0000)
        *next++ = (uint8_t)(encoding >> 16);
    if (encoding & 0xFFFF00)
        *next++ = (uint8_t)(encoding >> 8);
    *next++ = (uint8_t)encoding;
    encode_place(assembler, next, physical, place);
}

void x86_encode_vex(Assembler *assembler, unsigned width, Encoding encoding, unsigned physical,
                    unsigned source, Place place) {
    unsigned bits = extension_bits(width, physical, place), legacy = encoding & 0xFF000000;
    unsigned prefix = legacy == PREFIX_66 ? 1 : legacy == PREFIX_F3 ? 2 : legacy == PREFIX_F2 ? 3 : 0;
    unsigned escape = (uint8_t)(encoding >> 8), map = escape == 0x0F ? 1 : escape == 0x38 ? 2 : 3;
    unsigned last = (~source & 15) << 3 | (width == 32) << 2 | prefix;
    uint8_t *next = reserve(assembler);
    if (map == 1 && !(bits & ~4U)) {
        *next++ = 0xC5;
        *next++ = (uint8_t)((~bits & 4) << 5 | last);
    } else {
        *next++ = 0xC4;
        *next++ = (uint8_t)((~bits & 7) << 5 | map);
        *next++ = (uint8_t)((bits & 8) << 4 | last);
    }
    *next++ = (uint8_t)encoding;
    encode_place(assembler, next, physical, place);
}

void x86_plain(Assembler *assembler, unsigned instruction) {
    assembler_data(assembler, instruction, instruction > UINT8_MAX ? 2 : 1);
}

// For the instructions that have the register in their last opcode byte.
static void encode_short(Assembler *assembler, unsigned width, unsigned opcode, unsigned physical) {
    unsigned bits = extension_bits(width, 0, in_register(physical));
    if (bits)
        x86_plain(assembler, 0x40 | bits);
    if (opcode > UINT8_MAX)
        x86_plain(assembler, opcode >> 8);
    x86_plain(assembler, (opcode & 0xFF) + (physical & 7));
}

static void append_immediate(Assembler *assembler, unsigned width, int64_t value) {
    assembler_data(assembler, (uint64_t)value, width == 8 ? 4 : width);
}

static bool is_floating_register(Place place) {
    return place.kind == PLACE_REGISTER && place.base >= XMM0;
}

void x86_scalar(Assembler *assembler, unsigned width, Encoding encoding, unsigned physical, Place place) {
    if (place.kind == PLACE_IMMEDIATE)
        place = assembler_constant(assembler, place.value);
    if (encoding == X86_UCOMISS)
        x86_encode(assembler, 4, (width == 8 ? PREFIX_66 : 0) | encoding, physical, place);
    else if (encoding == X86_ROUNDSS)
        x86_encode(assembler, 4, PREFIX_66 | (encoding + (width == 8)), physical, place);
    else
        x86_encode(assembler, 4, (width == 8 ? PREFIX_F2 : PREFIX_F3) | encoding, physical, place);
}

static void move_to_floating(Assembler *assembler, unsigned width, unsigned target, Place source) {
    if (is_floating_register(source))
        x86_encode(assembler, 4, X86_MOVAPS, target, source);
    else if (source.kind == PLACE_REGISTER)
        x86_encode(assembler, width, PREFIX_66 | X86_MOVD, target, source);
    else if (source.kind == PLACE_IMMEDIATE && source.value == 0)
        x86_encode(assembler, 4, X86_XORPS, target, in_register(target));
    else
        x86_scalar(assembler, width, X86_MOVSS, target, source);
}

static void move_immediate(Assembler *assembler, unsigned width, Place target, int64_t value) {
    bool is_unsigned = width < 8 || value == (uint32_t)value;
    if (target.kind == PLACE_REGISTER && (is_unsigned || value != (int32_t)value)) {
        encode_short(assembler, is_unsigned ? 4 : 8, 0xB8, target.base);
        assembler_data(assembler, (uint64_t)value, is_unsigned ? 4 : 8);
    } else if (width < 8 || value == (int32_t)value) {
        x86_encode(assembler, width, 0xC7 - (width == 1), 0, target);
        append_immediate(assembler, width, value);
    } else {
        move_immediate(assembler, width, in_register(RAX), value);
        x86_encode(assembler, width, X86_STORE, RAX, target);
    }
}

static void move_vector(Assembler *assembler, unsigned width, Place target, Place source) {
    if (target.kind != PLACE_REGISTER && source.kind != PLACE_REGISTER) {
        for (unsigned offset = 0; offset < width; offset += 8)
            x86_move(assembler, 8, in_memory(target.base, target.value + offset),
                     in_memory(source.base, source.value + offset));
        return;
    }
    bool loads = target.kind == PLACE_REGISTER;
    Encoding encoding = loads ? X86_MOVUPS : X86_MOVUPS_STORE;
    if (width == 32)
        x86_encode_vex(assembler, width, encoding, loads ? target.base : source.base, 0,
                       loads ? source : target);
    else
        x86_encode(assembler, 4, encoding, loads ? target.base : source.base, loads ? source : target);
}

void x86_move(Assembler *assembler, unsigned width, Place target, Place source) {
    if (target.kind == PLACE_REGISTER && place_is(source, target.base))
        return;
    if (width > 8) {
        move_vector(assembler, width, target, source);
    } else if (is_floating_register(target)) {
        move_to_floating(assembler, width, target.base, source);
    } else if (source.kind == PLACE_IMMEDIATE) {
        move_immediate(assembler, width, target, source.value);
    } else if (is_floating_register(source)) {
        if (target.kind == PLACE_REGISTER)
            x86_encode(assembler, width, PREFIX_66 | X86_MOVD_STORE, source.base, target);
        else
            x86_scalar(assembler, width, X86_MOVSS_STORE, source.base, target);
    } else if (target.kind == PLACE_REGISTER) {
        x86_encode(assembler, width, X86_LOAD, target.base, source);
    } else if (source.kind == PLACE_REGISTER) {
        x86_encode(assembler, width, X86_STORE - (width == 1), source.base, target);
    } else {
        x86_encode(assembler, width, X86_LOAD, RAX, source);
        x86_encode(assembler, width, X86_STORE, RAX, target);
    }
}

void x86_load(Assembler *assembler, unsigned width, unsigned target, Place source) {
    if (source.kind == PLACE_IMMEDIATE && source.value == 0 && target < XMM0)
        x86_arithmetic(assembler, 4, X86_XOR, in_register(target), in_register(target));
    else
        x86_move(assembler, width, in_register(target), source);
}

void x86_arithmetic(Assembler *assembler, unsigned width, Arithmetic operation, Place target, Place source) {
    unsigned byte_form = width == 1;
    if (source.kind == PLACE_IMMEDIATE && source.value != (int32_t)source.value)
        source = assembler_constant(assembler, source.value);
    if (source.kind == PLACE_IMMEDIATE) {
        bool is_small = fits_byte(source.value);
        x86_encode(assembler, byte_form && target.kind == PLACE_MEMORY ? 4 : width,
                   byte_form  ? 0x80
                   : is_small ? 0x83
                              : 0x81,
                   operation, target);
        append_immediate(assembler, is_small ? 1 : width, source.value);
    } else if (target.kind == PLACE_REGISTER) {
        x86_encode(assembler, width, operation * 8 + 3 - byte_form, target.base, source);
    } else {
        x86_encode(assembler, width, operation * 8 + 1 - byte_form, source.base, target);
    }
}

void x86_test(Assembler *assembler, unsigned width, Place left, Place right) {
    if (right.kind == PLACE_IMMEDIATE && right.value != (int32_t)right.value)
        right = assembler_constant(assembler, right.value);
    if (right.kind == PLACE_IMMEDIATE) {
        if (right.value == (uint8_t)right.value)
            width = 1;
        x86_encode(assembler, width, 0xF7 - (width == 1), 0, left);
        append_immediate(assembler, width, right.value);
    } else if (left.kind == PLACE_REGISTER) {
        x86_encode(assembler, width, X86_TEST - (width == 1), left.base, right);
    } else {
        x86_encode(assembler, width, X86_TEST - (width == 1), right.base, left);
    }
}

void x86_unary(Assembler *assembler, unsigned width, Unary operation, Place place) {
    if (place.kind == PLACE_IMMEDIATE)
        place = assembler_constant(assembler, place.value);
    x86_encode(assembler, width, 0xF7, operation, place);
}

void x86_multiply(Assembler *assembler, unsigned width, unsigned target, Place source, int32_t factor) {
    x86_encode(assembler, width, fits_byte(factor) ? 0x6B : 0x69, target, source);
    append_immediate(assembler, fits_byte(factor) ? 1 : 4, factor);
}

void x86_shift(Assembler *assembler, unsigned width, Shift shift, unsigned target, Place count) {
    bool has_byte = count.kind == PLACE_IMMEDIATE && count.value != 1;
    x86_encode(assembler, width,
               has_byte                        ? 0xC1
               : count.kind == PLACE_IMMEDIATE ? 0xD1
                                               : 0xD3,
               shift, in_register(target));
    if (has_byte)
        append_immediate(assembler, 1, count.value);
}

void x86_shift_bmi2(Assembler *assembler, unsigned width, Shift shift, unsigned target, Place source,
                    unsigned count) {
    Encoding prefix = shift == X86_SHL ? PREFIX_66 : shift == X86_SAR ? PREFIX_F3 : PREFIX_F2;
    x86_encode_vex(assembler, width, prefix | 0x0F38F7, target, count, source);
}

void x86_swap_bytes(Assembler *assembler, unsigned width, unsigned physical) {
    encode_short(assembler, width, 0x0FC8, physical);
}

void x86_push(Assembler *assembler, Place place) {
    if (place.kind == PLACE_REGISTER) {
        encode_short(assembler, 4, 0x50, place.base);
    } else if (place.kind == PLACE_IMMEDIATE) {
        CHECK(fits_byte(place.value));
        assembler_data(assembler, (uint64_t)place.value << 8 | 0x6A, 2);
    } else {
        x86_encode(assembler, 4, 0xFF, 6, place);
    }
}

void x86_pop(Assembler *assembler, unsigned physical) {
    encode_short(assembler, 4, 0x58, physical);
}

void x86_jump(Assembler *assembler, Flags condition, Label label) {
    LIST_PUSH(assembler->compilation, assembler->gaps,
              (Gap){assembler->bytes.count, 0, label, (uint8_t)condition, SHORT_JUMP_SIZE});
}

void x86_jump_indirect(Assembler *assembler, Place place) {
    x86_encode(assembler, 4, 0xFF, 4, place);
}

void x86_call_indirect(Assembler *assembler, Place place) {
    x86_encode(assembler, 4, 0xFF, 2, place);
}

static unsigned long_jump_opcode(unsigned condition) {
    return condition == ALWAYS ? 0xE9 : 0x800F + (condition << 8);
}

static unsigned long_jump_size(unsigned condition) {
    return condition == ALWAYS ? 5 : 6;
}

void x86_jump_far(Assembler *assembler, Flags condition, uint32_t target) {
    assembler_data(assembler, long_jump_opcode(condition), long_jump_size(condition));
    patch(assembler, PATCH_FAR, target);
}

void x86_call_far(Assembler *assembler, uint32_t target) {
    assembler_data(assembler, 0xE8, 5);
    patch(assembler, PATCH_FAR, target);
}

static uint32_t final_offset(const Assembler *assembler, Position position) {
    return position.offset +
           (position.gaps_before ? assembler->gaps.items[position.gaps_before - 1].growth : 0);
}

uint32_t assembler_offset(const Assembler *assembler, Label label) {
    CHECK(assembler->labels.items[label - 1].offset != UINT32_MAX);
    return final_offset(assembler, assembler->labels.items[label - 1]);
}

static int32_t jump_distance(const Assembler *assembler, const Gap *gap) {
    return (int32_t)(assembler_offset(assembler, gap->target) - (gap->offset + gap->growth));
}

// Jumps start short and only grow. Growth can ripple on for long, so after a few rounds the jumps that are
// nearly out of reach grow as well.
static void size_gaps(Assembler *assembler) {
    Gap *gaps = assembler->gaps.items;
    bool grew = true;
    for (int round = 0; grew; round++) {
        uint32_t growth = 0;
        for (uint32_t i = 0; i < assembler->gaps.count; i++) {
            if (gaps[i].condition == PADDING)
                gaps[i].size = (uint8_t)(-(gaps[i].offset + growth) & (gaps[i].target - 1));
            gaps[i].growth = growth += gaps[i].size;
        }
        grew = false;
        int64_t caution = round < RELAXATION_ROUNDS ? 1 : 4;
        for (uint32_t i = 0; i < assembler->gaps.count; i++) {
            if (gaps[i].condition != PADDING && gaps[i].size == SHORT_JUMP_SIZE &&
                !fits_byte(jump_distance(assembler, &gaps[i]) * caution)) {
                gaps[i].size = (uint8_t)long_jump_size(gaps[i].condition);
                grew = true;
            }
        }
    }
}

static void write_padding(uint8_t *next, unsigned size) {
    static const uint64_t no_operations[] = {0,          0x90,         0x9066,   0x001F0F, 0x00401F0F,
                                             0x00441F0F, 0x00441F0F66, 0x801F0F, 0x841F0F};
    for (unsigned part; size; size -= part, next += part) {
        part = size < 8 ? size : 8;
        memcpy(next, &no_operations[part], part);
    }
}

static void write_gap(const Assembler *assembler, const Gap *gap, uint8_t *next) {
    if (gap->condition == PADDING) {
        write_padding(next, gap->size);
        return;
    }
    int32_t distance = jump_distance(assembler, gap);
    if (gap->size == SHORT_JUMP_SIZE) {
        next[0] = gap->condition == ALWAYS ? 0xEB : 0x70 + gap->condition;
        next[1] = (uint8_t)distance;
    } else {
        memcpy(next, &(unsigned){long_jump_opcode(gap->condition)}, 2);
        memcpy(next + gap->size - 4, &distance, 4);
    }
}

static void apply_patch(const Assembler *assembler, const Patch *patch, CodeBuffer *buffer) {
    uint32_t end = final_offset(assembler, patch->end);
    uint32_t value = patch->kind == PATCH_FAR ? patch->target : assembler_offset(assembler, patch->target);
    if (patch->kind != PATCH_REGION_OFFSET)
        value -= end;
    memcpy(buffer->instructions + end - 4, &value, 4);
    if (patch->kind != PATCH_DISTANCE)
        buffer->relocations[buffer->relocation_count++] =
            (Relocation){end - 4, patch->kind == PATCH_FAR ? -1 : 1};
}

void assembler_finish(Assembler *assembler, CodeBuffer *buffer) {
    if (assembler->pool.count)
        assembler_align(assembler, 8);
    for (uint32_t i = 0; i < assembler->pool.count; i++) {
        assembler_bind(assembler, assembler->pool.items[i].label);
        assembler_data(assembler, (uint64_t)assembler->pool.items[i].bits, 8);
    }
    reserve(assembler);
    size_gaps(assembler);
    buffer->size = final_offset(assembler, position(assembler));
    uint8_t *next = buffer->instructions = compilation_allocate(assembler->compilation, buffer->size);
    uint32_t copied = 0;
    for (uint32_t i = 0; i < assembler->gaps.count; i++) {
        const Gap *gap = &assembler->gaps.items[i];
        next = mempcpy(next, assembler->bytes.items + copied, gap->offset - copied);
        copied = gap->offset;
        write_gap(assembler, gap, next);
        next += gap->size;
    }
    memcpy(next, assembler->bytes.items + copied, assembler->bytes.count - copied);
    buffer->relocations = COMPILATION_NEW(assembler->compilation, Relocation, assembler->patches.count);
    for (uint32_t i = 0; i < assembler->patches.count; i++)
        apply_patch(assembler, &assembler->patches.items[i], buffer);
}
