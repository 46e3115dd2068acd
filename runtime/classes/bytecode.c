// The table of instructions.
#include "runtime/classes/bytecode.h"

const BytecodeInfo bytecode_info[BYTECODE_COUNT] = {
#define X(name, mnemonic, length, pops, pushes) {#mnemonic, length, pops, pushes},
    BYTECODES(X)
#undef X
};

uint32_t bytecode_length(const uint8_t *code, uint32_t bci) {
    const uint8_t *operands = bytecode_switch_operands(code, bci);
    uint32_t padded = (uint32_t)(operands - code) - bci;
    switch (code[bci]) {
    case BYTECODE_WIDE: return code[bci + 1] == BYTECODE_IINC ? 6 : 4;
    case BYTECODE_TABLESWITCH: return padded + 12 + 4 * (read_u32(operands + 8) - read_u32(operands + 4) + 1);
    case BYTECODE_LOOKUPSWITCH: return padded + 8 + 8 * read_u32(operands + 4);
    default: return (uint32_t)bytecode_info[code[bci]].length;
    }
}
