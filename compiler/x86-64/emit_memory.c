// Operands, addresses and memory accesses.
#include "compiler/x86-64/emitter.h"
#include "runtime/heap/object.h"

Place emitter_place(const Emitter *emitter, Operand operand) {
    if (operand.physical)
        return in_register(operand.physical);
    if (operand.kind == OPERAND_CONSTANT)
        return immediate(operand.constant);
    if (operand.kind == OPERAND_ROOT)
        return in_memory(REGION_REGISTER, operand.constant);
    return in_memory(RSP, emitter->buffer->spill_offset + emitter->allocation->registers[operand.id].slot);
}

// `parts` are the base and the index. An address of three registers goes through `scratch`.
static Place emit_address(Emitter *emitter, const MachineInstruction *instruction, const Operand *parts,
                          unsigned scratch) {
    unsigned base = parts[0].physical, index = parts[1].physical;
    if (instruction->space == ADDRESS_THREAD) {
        base = THREAD_REGISTER;
    } else if (!base) {
        base = REGION_REGISTER;
    } else if (instruction->space != ADDRESS_RAW) {
        Place start =
            in_array(REGION_REGISTER, base, instruction->space == ADDRESS_OBJECT ? REF_SHIFT : 0, 0);
        if (!index) {
            start.value = instruction->immediate;
            return start;
        }
        x86_encode(emitter->assembler, 8, X86_LEA, scratch, start);
        base = scratch;
    }
    return index ? in_array(base, index, instruction->shift, instruction->immediate)
                 : in_memory(base, instruction->immediate);
}

Place emitter_operand(Emitter *emitter, const MachineInstruction *instruction, unsigned index) {
    if (instruction->loaded_operand == index + 1)
        return emit_address(emitter, instruction, &instruction->operands[2], RAX);
    const MachineInstruction *load = emitter->deferred_load;
    if (!load || load->result.id != instruction->operands[index].id)
        return emitter_place(emitter, instruction->operands[index]);
    emitter->deferred_load = NULL;
    emitter_site(emitter, load, 1);
    return emit_address(emitter, load, load->operands, RAX);
}

// A load that checks for null cannot be merged earlier, since an instruction has only one state. But if all
// that happens to its value is a comparison straight after it, that can read the memory, and be the site that
// faults.
static bool can_defer(const Emitter *emitter, const MachineInstruction *load) {
    const MachineInstruction *test = load->next;
    const VirtualRegister *value = &emitter->allocation->registers[load->result.id];
    if (load->opcode != MACHINE_LOAD || (load->access != TYPE_INT && load->access != TYPE_REFERENCE) ||
        (test->opcode != MACHINE_GUARD && test->opcode != MACHINE_BRANCH) || test->loaded_operand ||
        value->use_count != 1 || value->last != test->position || machine_type_is_wide(value->type))
        return false;
    Operand other = test->operands[test->operands[0].id == load->result.id];
    return other.kind == OPERAND_REGISTER ? other.physical != 0 : other.kind == OPERAND_CONSTANT;
}

static void emit_load(Assembler *assembler, const MachineInstruction *load, Place address) {
    unsigned result = load->result.physical, width = machine_type_size(load->result.type);
    if (load->access == TYPE_INT && width == 8) {
        x86_encode(assembler, width, X86_MOVSXD, result, address);
        return;
    }
    switch (load->access) {
    case TYPE_BOOLEAN: x86_encode(assembler, 4, X86_MOVZX_BYTE, result, address); break;
    case TYPE_BYTE: x86_encode(assembler, 4, X86_MOVSX_BYTE, result, address); break;
    case TYPE_CHAR: x86_encode(assembler, 4, X86_MOVZX_WORD, result, address); break;
    case TYPE_SHORT: x86_encode(assembler, 4, X86_MOVSX_WORD, result, address); break;
    default: x86_load(assembler, width, result, address); break;
    }
}

static void emit_card_mark(Emitter *emitter, const MachineInstruction *mark) {
    Assembler *assembler = emitter->assembler;
    unsigned base = mark->operands[0].physical, index = mark->operands[1].physical;
    Place card = in_array(REGION_REGISTER, RAX, 0, REGION_CARDS);
    if (!base && !index) {
        card = in_memory(REGION_REGISTER, REGION_CARDS + (mark->immediate >> CARD_SHIFT));
    } else if (mark->space == ADDRESS_OBJECT && !index && !mark->immediate) {
        x86_load(assembler, 4, RAX, in_register(base));
        x86_shift(assembler, 4, X86_SHR, RAX, immediate(CARD_SHIFT - REF_SHIFT));
    } else if (mark->space == ADDRESS_OBJECT && base && index && mark->shift == 2 &&
               mark->immediate % 4 == 0) {
        // The element's offset in the region, counted in elements.
        x86_encode(assembler, 8, X86_LEA, RAX, in_array(index, base, REF_SHIFT - 2, mark->immediate / 4));
        x86_shift(assembler, 8, X86_SHR, RAX, immediate(CARD_SHIFT - 2));
    } else {
        x86_encode(assembler, 8, X86_LEA, RAX, emit_address(emitter, mark, mark->operands, RAX));
        x86_arithmetic(assembler, 8, X86_SUB, in_register(RAX), in_register(REGION_REGISTER));
        x86_shift(assembler, 8, X86_SHR, RAX, immediate(CARD_SHIFT));
    }
    x86_move(assembler, 1, card, immediate(CARD_DIRTY));
}

static void emit_exchange(Emitter *emitter, const MachineInstruction *instruction, unsigned width) {
    Assembler *assembler = emitter->assembler;
    unsigned result = instruction->result.physical;
    Place address = emit_address(emitter, instruction, instruction->operands, RDX);
    x86_load(assembler, width, RAX, emitter_operand(emitter, instruction, 2));
    x86_plain(assembler, X86_LOCK);
    x86_encode(assembler, width, X86_CMPXCHG, instruction->operands[3].physical, address);
    if (instruction->opcode == MACHINE_COMPARE_AND_SET) {
        x86_encode(assembler, 1, X86_SETCC + IF_EQUAL, 0, in_register(RAX));
        x86_encode(assembler, 4, X86_MOVZX_BYTE, result, in_register(RAX));
    } else {
        x86_load(assembler, width, result, in_register(RAX));
    }
}

bool emit_memory_instruction(Emitter *emitter, const MachineInstruction *instruction) {
    Assembler *assembler = emitter->assembler;
    MachineOpcode opcode = instruction->opcode;
    if (!machine_opcode_has(opcode, MACHINE_HAS_ADDRESS))
        return false;
    unsigned result = instruction->result.physical, width = 1U << type_size_shift(instruction->access);
    if (opcode == MACHINE_MARK_CARD) {
        emit_card_mark(emitter, instruction);
        return true;
    }
    if (opcode == MACHINE_COMPARE_AND_SET || opcode == MACHINE_COMPARE_AND_EXCHANGE) {
        emit_exchange(emitter, instruction, width);
        return true;
    }
    if (instruction->state && can_defer(emitter, instruction)) {
        emitter->deferred_load = instruction;
        return true;
    }
    Place address = emit_address(emitter, instruction, instruction->operands, RAX);
    if (instruction->state)
        emitter_site(emitter, instruction, 1);
    switch (opcode) {
    case MACHINE_ADDRESS:
        x86_encode(assembler, machine_type_size(instruction->result.type), X86_LEA, result, address);
        break;
    case MACHINE_LOAD: emit_load(assembler, instruction, address); break;
    case MACHINE_STORE: x86_move(assembler, width, address, emitter_operand(emitter, instruction, 2)); break;
    case MACHINE_LOAD_VECTOR:
    case MACHINE_STORE_VECTOR: emit_vector_access(emitter, instruction, address); break;
    case MACHINE_ADD_TO_MEMORY:
        x86_arithmetic(assembler, width, X86_ADD, address, emitter_operand(emitter, instruction, 2));
        break;
    default:
        x86_load(assembler, width, result, emitter_operand(emitter, instruction, 2));
        if (opcode == MACHINE_ATOMIC_ADD)
            x86_plain(assembler, X86_LOCK);
        x86_encode(assembler, width, opcode == MACHINE_ATOMIC_ADD ? X86_XADD : X86_XCHG, result, address);
        break;
    }
    return true;
}
