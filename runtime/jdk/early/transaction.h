// The state of an early initialisation, which the rules consult. See early.h.
#pragma once

#include "runtime/classes/class.h"
#include "runtime/threads/thread.h"

// The class whose initialiser is innermost.
Class *transaction_class(void);
// Whether `class` extends one whose initialiser is still running.
bool transaction_is_below_running(const Class *class);

// Ends the transaction, keeping the first reason given. Returns false.
bool transaction_refuse(const char *format, ...) PRINTF_LIKE(1);
// Initialises a class that the running initialiser needs, as part of the transaction.
bool transaction_require(Thread *thread, Class *class);

// Calls a static method without arguments, under watch.
bool transaction_call(Thread *thread, Method *method, Value *result);

// An object is owned if the innermost initialiser allocated it, and frozen if it is an older array that is
// never written.
bool transaction_owns(Ref object);
void transaction_freeze(Ref array);
bool transaction_may_read(Ref object); // owned or frozen

// Records that a reference field, null until now, is to be cleared again if the transaction is undone.
void transaction_log_cache(Root holder, uint32_t offset);

// rules.c: whether the instruction at `bci` may run, and whether a native method may, on the arguments that
// are on the stack. They set *allocates if the result is a new object.
bool rules_allow_instruction(Thread *thread, const Frame *frame, uint32_t bci, bool *allocates);
bool rules_allow_native(Thread *thread, const Method *method, bool *allocates);

// exemptions.c: what is known about the JDK.
typedef enum NativeRule {
    NATIVE_REFUSED,
    NATIVE_PURE,
    NATIVE_ALLOCATES,
    NATIVE_CLONES,
    NATIVE_COPIES_ARRAY,
    NATIVE_READS_ARGUMENT,  // the object that follows the receiver
    NATIVE_WRITES_ARGUMENT, // likewise
    NATIVE_INITIALIZES,     // the class that follows the receiver
    NATIVE_INSTANTIATES,    // likewise
} NativeRule;

NativeRule exemption_for_native(const Method *method);
// A method that is not watched, since all that it touches is a cache or is fixed for the image.
bool exemption_trusts_method(const Method *method);
// A number that only caches what follows from its object, so that anyone may fill it in.
bool exemption_is_cache(const Field *field);
bool exemption_is_settled(const Field *field); // as good as final
// Whether the arrays that this field holds are never written.
bool exemption_holds_frozen_array(const Field *field);
// Called as a watched method begins: fills the caches that it would otherwise fill by reflection.
bool exemption_prepare_call(Thread *thread, const Frame *frame);
// A static through which the JDK's packages hand each other access objects, each once.
bool exemption_is_shared_secret(const Field *field);
