// The instructions through which mapped code calls a method that libmir has compiled.
#include "compiler/mir/convention.h"
#include "runtime/classes/class.h"

#include <string.h>

void target_write_bridge_jump(CodeBuffer *buffer) {
    struct __attribute__((packed)) {
        uint8_t move_to_eax;
        uint32_t method_id;
        uint8_t jump;
        uint32_t distance;
    } code = {0xB8, buffer->function->method->id, 0xE9, STUB_BRIDGE - sizeof code};
    memcpy(buffer->instructions, &code, sizeof code);
    buffer->relocations = COMPILATION_NEW(buffer->function->compilation, Relocation, 1);
    buffer->relocations[buffer->relocation_count++] = (Relocation){sizeof code - sizeof code.distance, -1};
}
