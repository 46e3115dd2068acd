// The System V convention as a libffi signature: six integer registers, eight vector registers, stack words.
#include "runtime/native/foreign.h"

enum { STORAGE_INTEGER, STORAGE_VECTOR, STORAGE_X87, STORAGE_STACK, STORAGE_SPECIAL };
enum { INTEGER_REGISTERS = 6, VECTOR_REGISTERS = 8, REGISTERS = INTEGER_REGISTERS + VECTOR_REGISTERS };
enum { WORD_BYTES = 8, VECTOR_BYTES = 16 };

static int32_t integer_place(int32_t number) {
    static const uint8_t argument_registers[INTEGER_REGISTERS] = {7, 6, 2, 1, 8, 9}; // rdi rsi rdx rcx r8 r9
    for (int32_t i = 0; i < INTEGER_REGISTERS; i++)
        if (argument_registers[i] == number)
            return FOREIGN_FIRST_ARGUMENT + i;
    return FOREIGN_UNUSED; // rax bounds the vector registers of a variadic call, and libffi sets it
}

static int32_t place_of(ForeignStorage storage) {
    switch (storage.kind) {
    case STORAGE_INTEGER: return integer_place(storage.index);
    case STORAGE_VECTOR: return FOREIGN_FIRST_ARGUMENT + INTEGER_REGISTERS + storage.index;
    case STORAGE_STACK: return FOREIGN_FIRST_ARGUMENT + REGISTERS + storage.index / WORD_BYTES;
    case STORAGE_SPECIAL: return storage.index;
    default: CHECK(storage.kind == FOREIGN_OFFSET); return FOREIGN_OFFSET;
    }
}

// The registers of a result are those of a structure with one word of the right class for each.
static ffi_type *describe_results(ForeignSignature *signature, const ForeignShape *shape) {
    CHECK(shape->result_count <= FOREIGN_MAXIMUM_RESULTS);
    signature->result_count = shape->result_count;
    for (uint32_t i = 0, offset = 0; i < shape->result_count; i++) {
        bool is_vector = shape->results[i].kind == STORAGE_VECTOR;
        signature->result_elements[i] = is_vector ? &ffi_type_double : &ffi_type_sint64;
        signature->result_offsets[i] = offset;
        offset += is_vector ? VECTOR_BYTES : WORD_BYTES;
    }
    signature->result_type = (ffi_type){.type = FFI_TYPE_STRUCT, .elements = signature->result_elements};
    if (shape->result_count == 0)
        return &ffi_type_void;
    return shape->result_count == 1 ? signature->result_elements[0] : &signature->result_type;
}

ForeignSignature *foreign_signature_create(const ForeignShape *shape) {
    int32_t count = REGISTERS;
    for (size_t i = 0; i < shape->argument_count; i++)
        if (place_of(shape->arguments[i]) >= FOREIGN_FIRST_ARGUMENT + count)
            count = place_of(shape->arguments[i]) - FOREIGN_FIRST_ARGUMENT + 1;
    ForeignSignature *signature = allocate_zeroed(sizeof(ForeignSignature) + count * sizeof(ffi_type *) +
                                                  shape->argument_count * sizeof(int32_t));
    signature->places = (int32_t *)(signature->types + count);
    for (size_t i = 0; i < shape->argument_count; i++)
        signature->places[i] = place_of(shape->arguments[i]);
    for (int32_t i = 0; i < count; i++)
        signature->types[i] = i >= INTEGER_REGISTERS && i < REGISTERS ? &ffi_type_double : &ffi_type_sint64;
    ffi_type *result = describe_results(signature, shape);
    CHECK(ffi_prep_cif(&signature->interface, FFI_DEFAULT_ABI, count, result, signature->types) == FFI_OK);
    return signature;
}
