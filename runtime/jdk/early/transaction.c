// Running initialisers under watch, and undoing them.
//
// A class counts as initialised from the moment its initialiser starts, which is what its own thread sees in
// any case. Since an initialiser cannot have written to anything older than itself, undoing it only takes
// resetting its statics. Objects are tracked by address, so a transaction that meets a collection is undone
// and tried again.
#include "runtime/jdk/early/transaction.h"

#include "runtime/classes/bytecode.h"
#include "runtime/heap/statistics.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/interpreter/observer.h"
#include "runtime/jdk/early/early.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/mirror.h"
#include "runtime/jdk/snapshot/snapshot.h"
#include "runtime/native/native.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEP_BUDGET = 4 << 20, ATTEMPTS = 3, FROZEN = -1 };

// One running initialiser.
typedef struct Level {
    struct Level *outer;
    Class *class;
} Level;

typedef struct Mark {
    Ref object;
    int32_t owner; // a class id, or FROZEN
} Mark;

typedef struct LoggedCache {
    Root holder;
    uint32_t offset;
} LoggedCache;

static struct Transaction {
    Level *level;
    char *refusal;
    size_t steps;
    const Frame *unwatched; // the outermost frame of a trusted call
    bool is_linking;        // the rules are resolving a constant, which may run a class loader
    const Frame *allocator; // the frame whose next instruction finds a new object on top of its stack
    unsigned dimensions;    // of that object, if multianewarray made it
    Mark *marks;            // an open-addressed table
    size_t mark_capacity, mark_count;
    VECTOR(Class *) initialized;
    VECTOR(LoggedCache) caches;
} transaction;

// By class id, why its own initialiser was refused.
static VECTOR(const char *) refusals;

static const char **refusal_of(const Class *class) {
    while (refusals.count <= class->id)
        VECTOR_PUSH(refusals, NULL);
    return &refusals.items[class->id];
}

static Mark *mark_of(Ref object) {
    size_t mask = transaction.mark_capacity - 1, position = (object * 0x9E3779B1U >> 8) & mask;
    while (transaction.marks[position].object && transaction.marks[position].object != object)
        position = (position + 1) & mask;
    return &transaction.marks[position];
}

static void reserve_marks(void) {
    if (transaction.mark_count < transaction.mark_capacity / 2)
        return;
    AUTO_FREE Mark *old = transaction.marks;
    size_t old_capacity = transaction.mark_capacity;
    transaction.mark_capacity = old_capacity ? 4 * old_capacity : 256;
    transaction.marks = allocate_zeroed(transaction.mark_capacity * sizeof(Mark));
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].object)
            *mark_of(old[i].object) = old[i];
}

static void mark(Ref object, int32_t owner) {
    transaction.mark_count += !mark_of(object)->object;
    *mark_of(object) = (Mark){object, owner};
    reserve_marks();
}

static void own(Ref object) {
    mark(object, (int32_t)transaction_class()->id);
}

// The rows of a new multidimensional array are as new as it is.
static void own_rows(Ref array, unsigned dimensions) {
    own(array);
    for (int32_t i = 0; dimensions > 1 && i < array_length(array); i++)
        own_rows(ARRAY_DATA(Ref, array)[i], dimensions - 1);
}

bool transaction_owns(Ref object) {
    return object && mark_of(object)->owner == (int32_t)transaction_class()->id;
}

void transaction_freeze(Ref array) {
    if (array && !transaction_owns(array) && class_is_array(object_class(array)))
        mark(array, FROZEN);
}

bool transaction_may_read(Ref object) {
    return transaction_owns(object) || mark_of(object)->owner == FROZEN;
}

void transaction_log_cache(Root holder, uint32_t offset) {
    VECTOR_PUSH(transaction.caches, (LoggedCache){holder, offset});
}

Class *transaction_class(void) {
    return transaction.level->class;
}

bool transaction_is_below_running(const Class *class) {
    for (const Level *level = transaction.level; level; level = level->outer)
        if (class_is_subtype(class, level->class))
            return true;
    return false;
}

static bool is_running(const Class *class) {
    for (const Level *level = transaction.level; level; level = level->outer)
        if (level->class == class)
            return true;
    return false;
}

bool transaction_refuse(const char *format, ...) {
    va_list list;
    va_start(list, format);
    if (!transaction.refusal)
        CHECK(vasprintf(&transaction.refusal, format, list) >= 0);
    va_end(list);
    return false;
}

// The rules may load classes, which runs Java code that is none of the initialiser's doing.
static bool consult(Thread *thread, const Frame *frame, uint32_t bci) {
    bool allocates = false;
    transaction.is_linking = true;
    bool is_allowed = (bci != 0 || exemption_prepare_call(thread, frame)) &&
                      rules_allow_instruction(thread, frame, bci, &allocates);
    transaction.is_linking = false;
    const uint8_t *pc = frame->method->code + bci;
    transaction.allocator = allocates ? frame : NULL;
    transaction.dimensions = *pc == BYTECODE_MULTIANEWARRAY ? pc[3] : 0;
    return is_allowed;
}

// Any exception will do for ending the frames, and this one needs no Java code.
static bool stop(Thread *thread) {
    transaction_refuse("throws an exception");
    if (!thread->exception)
        throw_stack_overflow(thread);
    return false;
}

static bool observe_instruction(Thread *thread, const Frame *frame, uint32_t bci) {
    if (transaction.is_linking || (transaction.unwatched && frame >= transaction.unwatched))
        return true;
    if (transaction.refusal)
        return stop(thread);
    if (transaction.allocator == frame)
        own_rows((Ref)thread->java_top[-1], transaction.dimensions);
    transaction.allocator = NULL;
    transaction.unwatched = bci == 0 && exemption_trusts_method(frame->method) ? frame : NULL;
    if (++transaction.steps > STEP_BUDGET)
        transaction_refuse("takes too long");
    else if (transaction.unwatched || consult(thread, frame, bci))
        return true;
    return stop(thread);
}

static bool observe_native(Thread *thread, Method *method) {
    if (transaction.is_linking || transaction.unwatched)
        return true;
    bool allocates = false;
    if (!rules_allow_native(thread, method, &allocates))
        return stop(thread);
    transaction.allocator = allocates ? thread->frame->caller : NULL;
    transaction.dimensions = 0;
    return true;
}

bool transaction_call(Thread *thread, Method *method, Value *result) {
    bool was_linking = transaction.is_linking;
    transaction.is_linking = false;
    *result = call_java(thread, method);
    transaction.is_linking = was_linking;
    return thread->exception ? transaction_refuse("throws an exception") : !transaction.refusal;
}

static bool initialize(Thread *thread, Class *class);

// JVMS 5.5 step 7. A supertype that is running is no cycle: that is how a class makes instances of its
// subclasses.
static bool initialize_supertypes(Thread *thread, const Class *class) {
    if (!class_is_interface(class) && class->super && !initialize(thread, class->super))
        return false;
    for (unsigned i = 0; i < class->interface_count; i++) {
        Class *interface = class->interfaces[i];
        if (!initialize_supertypes(thread, interface) ||
            ((interface->flags & CLASS_HAS_DEFAULT_METHODS) && !initialize(thread, interface)))
            return false;
    }
    return true;
}

static bool initialize(Thread *thread, Class *class) {
    if (snapshot_drops_class(class))
        return transaction_refuse("needs %s, which holds state of the process", class->name->text);
    if (class_state(class) == CLASS_INITIALIZED)
        return true;
    if (class_state(class) != CLASS_LINKED || *refusal_of(class))
        return transaction_refuse("needs %s, which is initialised late", class->name->text);
    Level level = {transaction.level, class};
    transaction.level = &level;
    VECTOR_PUSH(transaction.initialized, class);
    *class_state_address(class) = CLASS_INITIALIZED;
    Value ignored;
    bool succeeded = mirror_reset_statics(thread, class) &&
                     (class_is_interface(class) || initialize_supertypes(thread, class)) &&
                     (!class->initializer || transaction_call(thread, class->initializer, &ignored));
    transaction.level = level.outer;
    return succeeded;
}

// Which class of a cycle the program touches first decides what each of them sees.
bool transaction_require(Thread *thread, Class *class) {
    if (class != transaction_class() && is_running(class) && class->initializer)
        return transaction_refuse("is in a cycle of initialisers with %s", class->name->text);
    return initialize(thread, class);
}

static void undo(Thread *thread) {
    thread->exception = 0;
    for (size_t i = 0; i < transaction.caches.count; i++)
        object_set_ref(*transaction.caches.items[i].holder, transaction.caches.items[i].offset, 0);
    for (size_t i = 0; i < transaction.initialized.count; i++) {
        CHECK(mirror_reset_statics(thread, transaction.initialized.items[i]));
        *class_state_address(transaction.initialized.items[i]) = CLASS_LINKED;
    }
}

static uint64_t collection_count(void) {
    HeapStatistics statistics = heap_statistics();
    return statistics.young_collections + statistics.full_collections;
}

// Returns false if a collection has spoiled the attempt.
static bool attempt(Thread *thread, Class *class) {
    uint64_t collections = collection_count();
    bool (*outer_filter)(Thread *, Method *) = native_call_filter;
    transaction = (struct Transaction){0};
    reserve_marks();
    interpreter_observer = observe_instruction;
    native_call_filter = observe_native;
    bool succeeded = initialize(thread, class) || transaction_refuse("throws an exception");
    interpreter_observer = NULL;
    native_call_filter = outer_filter;

    bool is_valid = collections == collection_count();
    if (!succeeded || !is_valid)
        undo(thread);
    if (is_valid)
        *refusal_of(class) = transaction.refusal;
    else
        free(transaction.refusal);
    free(transaction.marks);
    free(transaction.initialized.items);
    free(transaction.caches.items);
    return is_valid;
}

const char *early_initialize(Thread *thread, Class *class) {
    for (int i = 0; class_state(class) != CLASS_INITIALIZED && !*refusal_of(class); i++)
        if (!attempt(thread, class) && i + 1 == ATTEMPTS)
            *refusal_of(class) = "allocates too much";
    return *refusal_of(class);
}
