// Resolution of symbolic references (JVMS 5.4.3), with access checks and loader constraints. None of it
// initialises a class. Results, and linkage errors, are remembered in the referring class.
//
// Passing NULL for the thread peeks: it succeeds only if no class has to be loaded, no Java code run and
// nothing thrown, and never collects. The compiler resolves this way, from any thread that is RUNNING.
#pragma once

#include "runtime/classes/class.h"

typedef enum __attribute__((packed)) Dispatch {
    DISPATCH_DIRECT,    // static, special, private or final: call `method`
    DISPATCH_VIRTUAL,   // the receiver's vtable at `index`
    DISPATCH_INTERFACE, // the receiver's methods for method->holder, at `index`
} Dispatch;

typedef struct CallLink {
    Method *method;
    Class *named_class; // the class in the reference; invokeinterface must check the receiver against it
    Root appendix;      // if not NULL, one more argument to push last
    int32_t index;
    Dispatch dispatch;
} CallLink;

Class *resolve_class(Thread *thread, Class *from, unsigned index);
// `opcode` is the instruction that uses the reference, in `from`; it decides the checks that apply.
Field *resolve_field(Thread *thread, const Method *from, unsigned index, uint8_t opcode);
// All invoke instructions but invokedynamic. A signature polymorphic method gives a direct call of its
// adapter or linker, which may be static although the instruction has a receiver.
bool resolve_call(Thread *thread, Class *from, unsigned index, uint8_t opcode, CallLink *link);

// The same for a member that no constant names, for method handles. `from` may be NULL to skip access checks.
// A signature polymorphic method matches any descriptor, and gives its declaration.
Field *resolve_named_field(Thread *thread, Class *from, Class *owner, const Symbol *name,
                           const Symbol *descriptor, bool is_static);
bool resolve_named_call(Thread *thread, Class *from, Class *owner, const Symbol *name,
                        const Symbol *descriptor, uint8_t opcode, CallLink *link);

// Remembers the pending exception, if it is a LinkageError, as the outcome for `key`: a constant's index, or
// any number above 65535 that is unique in the class.
void resolve_remember_failure(Thread *thread, Class *from, uint64_t key);
// Throws the remembered error again and returns true, if there is one.
bool resolve_repeat_failure(Thread *thread, Class *from, uint64_t key);
