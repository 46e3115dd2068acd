#include "compiler/code/sites.h"

#include "compiler/code/buffer.h"
#include "runtime/classes/class.h"

typedef struct Encoder {
    Compilation *compilation;
    const Allocation *allocation;
    CodeBuffer *buffer;
    uint8_t *physical; // for each register of the state in hand
    uint32_t visit;    // marks the objects that the site has mentioned
    uint32_t object_count;
} Encoder;

static void write_number(Encoder *encoder, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        LIST_PUSH(encoder->compilation, encoder->buffer->tables, (uint8_t)(number | 0x80));
    LIST_PUSH(encoder->compilation, encoder->buffer->tables, (uint8_t)number);
}

static uint32_t write_scope(Encoder *encoder, const MachineState *state) {
    if (!state)
        return 0;
    if (!state->scope_offset) {
        uint32_t caller = write_scope(encoder, state->caller);
        ((MachineState *)state)->scope_offset = encoder->buffer->tables.count;
        write_number(encoder, state->method->id);
        write_number(encoder, state->bci);
        write_number(encoder, caller);
    }
    return state->scope_offset;
}

static uint32_t slot_number(const Encoder *encoder, uint32_t id) {
    return (encoder->buffer->spill_offset + encoder->allocation->registers[id].slot) / sizeof(Ref);
}

static bool is_in_slot(const Encoder *encoder, LiveReference reference) {
    return !reference.physical || encoder->allocation->registers[reference.id].is_stored_at_definition;
}

static void write_references(Encoder *encoder, const Snapshot *snapshot) {
    RegisterSet registers = 0;
    uint32_t slot_count = 0;
    for (uint32_t i = 0; i < snapshot->reference_count; i++) {
        registers |= register_bit(snapshot->references[i].physical);
        slot_count += is_in_slot(encoder, snapshot->references[i]);
    }
    write_number(encoder, registers & ~register_bit(0));
    write_number(encoder, slot_count);
    for (uint32_t i = 0; i < snapshot->reference_count; i++)
        if (is_in_slot(encoder, snapshot->references[i]))
            write_number(encoder, slot_number(encoder, snapshot->references[i].id));
}

static void write_tagged(Encoder *encoder, ValueKind kind, MachineType type, uint64_t number) {
    write_number(encoder, kind << VALUE_TYPE_BITS | type);
    write_number(encoder, number);
}

static void write_value(Encoder *encoder, Operand value);

static void write_object(Encoder *encoder, MachineObject *object) {
    bool is_new = object->visit != encoder->visit;
    if (is_new) {
        object->visit = encoder->visit;
        object->number = encoder->object_count++;
    }
    write_tagged(encoder, VALUE_OBJECT, MACHINE_REFERENCE, object->number);
    if (!is_new)
        return;
    write_number(encoder, region_offset(object->class));
    write_number(encoder, object->box_factory ? object->box_factory->id : 0);
    write_number(encoder, object->length);
    write_number(encoder, object->lock_count);
    write_number(encoder, object->field_count);
    for (uint32_t i = 0; i < object->field_count; i++) {
        write_number(encoder, object->fields[i].offset);
        write_number(encoder, object->fields[i].type);
        write_value(encoder, object->fields[i].value);
    }
}

static void write_value(Encoder *encoder, Operand value) {
    switch (value.kind) {
    case OPERAND_NONE: write_tagged(encoder, VALUE_DEAD, MACHINE_VOID, 1); break;
    case OPERAND_REGISTER:
        if (encoder->physical[value.id])
            write_tagged(encoder, VALUE_REGISTER, value.type, encoder->physical[value.id]);
        else
            write_tagged(encoder, VALUE_SLOT, value.type, slot_number(encoder, value.id));
        break;
    case OPERAND_CONSTANT:
        write_tagged(encoder, VALUE_CONSTANT, value.type,
                     (uint64_t)value.constant << 1 ^ (uint64_t)(value.constant >> 63));
        break;
    case OPERAND_ROOT: write_tagged(encoder, VALUE_ROOT, value.type, (uint64_t)value.constant); break;
    case OPERAND_OBJECT: write_object(encoder, value.object); break;
    }
}

static void write_scope_values(Encoder *encoder, const MachineState *state) {
    write_number(encoder, state->local_count);
    write_number(encoder, state->stack_size);
    write_value(encoder, state->lock);
    for (unsigned i = 0, count = state->local_count + state->stack_size; i < count;) {
        unsigned dead = 0;
        while (i + dead < count && state->values[i + dead].kind == OPERAND_NONE)
            dead++;
        if (dead)
            write_tagged(encoder, VALUE_DEAD, MACHINE_VOID, dead);
        else
            write_value(encoder, state->values[i]);
        i += dead ? dead : 1;
    }
}

// Returns the offset of the record.
static uint32_t write_site(Encoder *encoder, const EmittedSite *site) {
    const MachineInstruction *instruction = site->instruction;
    const MachineState *state = instruction->state;
    bool is_trap = !machine_is_safepoint(instruction);
    uint32_t scope = write_scope(encoder, state), record = encoder->buffer->tables.count;
    write_number(encoder, state->continuation | instruction->result.type << SITE_TYPE_SHIFT |
                              (is_trap ? SITE_IS_TRAP : 0) | (site->handler ? SITE_HAS_HANDLER : 0));
    write_number(encoder, record - scope);
    if (site->handler)
        write_number(encoder, site->handler);
    if (is_trap)
        write_number(encoder, instruction->trap);
    else
        write_references(encoder, instruction->snapshot);
    if (state->continuation == CONTINUE_NEVER)
        return record;
    for (uint32_t i = 0; i < state->uses->count; i++)
        encoder->physical[state->uses->ids[i]] = instruction->snapshot->physical[i];
    encoder->visit--;
    encoder->object_count = 0;
    for (; state; state = state->caller)
        write_scope_values(encoder, state);
    return record;
}

void sites_encode(const Allocation *allocation, CodeBuffer *buffer) {
    Compilation *compilation = allocation->function->compilation;
    // `visit` counts down from 0, so it never meets the marks of dead_code.c, which count up.
    Encoder encoder = {.compilation = compilation,
                       .allocation = allocation,
                       .buffer = buffer,
                       .physical =
                           COMPILATION_NEW(compilation, uint8_t, allocation->function->register_count)};
    buffer->tables.count = buffer->sites.count * sizeof(SiteEntry);
    buffer->tables.capacity = buffer->tables.count * 4;
    buffer->tables.items = compilation_allocate(compilation, buffer->tables.capacity);
    for (uint32_t i = 0; i < buffer->sites.count; i++) {
        SiteEntry entry = {buffer->sites.items[i].offset, write_site(&encoder, &buffer->sites.items[i])};
        ((SiteEntry *)buffer->tables.items)[i] = entry;
    }
}

bool site_find(const CompiledCode *code, const void *pc, Site *site) {
    const SiteEntry *entry = (const SiteEntry *)code->tables;
    uint32_t offset = region_offset(pc) - code->start;
    for (uint32_t count = code->site_count; count > 1; count -= count / 2)
        entry += entry[count / 2].offset <= offset ? count / 2 : 0;
    if (!code->site_count || entry->offset != offset)
        return false;
    site->rest = code->tables + entry->record;
    unsigned flags = (unsigned)site_read(&site->rest);
    site->continuation = flags & SITE_CONTINUATION_MASK;
    site->result_type = flags >> SITE_TYPE_SHIFT & SITE_TYPE_MASK;
    site->is_trap = flags & SITE_IS_TRAP;
    site->scope = entry->record - (uint32_t)site_read(&site->rest);
    site->handler = flags & SITE_HAS_HANDLER ? (uint32_t)site_read(&site->rest) : 0;
    return true;
}

uint32_t site_read_scope(const CompiledCode *code, uint32_t scope, Activation *activation) {
    const uint8_t *next = code->tables + scope;
    activation->method = method_from_id((uint32_t)site_read(&next));
    activation->bci = (uint32_t)site_read(&next);
    return (uint32_t)site_read(&next);
}
