// Calls to and from C for java.lang.foreign.
//
// The library applies the calling convention itself, and says which register or stack word holds each
// primitive value. What is left is to move the values, which libffi does for a signature that names all the
// argument registers and then the stack words.
#pragma once

#include "runtime/threads/thread.h"

#include <ffi.h>

// A register, a stack word or a special value, numbered as in the library's VMStorage.
typedef struct ForeignStorage {
    int32_t kind, index;
} ForeignStorage;

// The kind of an argument that is an offset to add to the one before it, which is an object or null.
enum { FOREIGN_OFFSET = -1 };

typedef struct ForeignShape {
    const ForeignStorage *arguments, *results;
    size_t argument_count, result_count;
} ForeignShape;

// The words of a call are these, and then the arguments of the libffi signature.
enum { FOREIGN_TARGET, FOREIGN_RESULT_BUFFER, FOREIGN_ERRNO_BUFFER, FOREIGN_UNUSED, FOREIGN_FIRST_ARGUMENT };
enum { FOREIGN_MAXIMUM_RESULTS = 2, FOREIGN_RESULT_BUFFER_BYTES = 32 };

// One block, released with free().
typedef struct ForeignSignature {
    ffi_cif interface;
    ffi_type result_type, *result_elements[FOREIGN_MAXIMUM_RESULTS + 1];
    // Several results travel in a buffer, at these offsets.
    uint32_t result_count, result_offsets[FOREIGN_MAXIMUM_RESULTS];
    int32_t *places; // for each Java argument, the index of its word, or FOREIGN_OFFSET
    ffi_type *types[];
} ForeignSignature;

// The one part that depends on the processor.
ForeignSignature *foreign_signature_create(const ForeignShape *shape);

// `linker` gives the types of the slots; its last argument is not passed on. A critical call stays RUNNING.
Value foreign_downcall(Thread *thread, ForeignSignature *signature, const Method *linker,
                       const Slot *arguments, bool is_critical);

// Returns a C function that calls the method handle, or NULL without memory. It takes over the signature.
void *foreign_upcall_create(ForeignSignature *signature, Ref method_handle);
// Returns false if `function` is not one of those.
bool foreign_upcall_release(void *function);
