// Calling a native method: a builtin on the slots as they are, or a JNI function with the thread PARKED.
#include "runtime/interpreter/method_state.h"
#include "runtime/jdk/foreign_linker.h"
#include "runtime/native/binding.h"
#include "runtime/native/jni_internal.h"

#include <ffi.h>
#include <stdlib.h>

// A function whose arguments and result are all integers or pointers is called as if it took this many words.
// The 64-bit Linux conventions let a callee ignore those that it does not have.
enum { DIRECT_WORDS = 12, HIDDEN_ARGUMENTS = 2 };
typedef int64_t Word;
typedef Word (*DirectFunction)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

// What MethodState.native points to.
typedef struct JniCall {
    void *function; // NULL until it is bound
    bool is_direct;
    ffi_cif interface;
    ffi_type *types[];
} JniCall;

bool (*native_call_filter)(Thread *thread, Method *method);

// Narrow integers are passed extended to a word, so only the floating types need telling apart.
static ffi_type *ffi_type_of(BasicType type) {
    return type == TYPE_FLOAT ? &ffi_type_float : type == TYPE_DOUBLE ? &ffi_type_double : &ffi_type_sint64;
}

static JniCall *create_call(const Method *method) {
    unsigned first = method_is_static(method) ? HIDDEN_ARGUMENTS : 1, count = first + method->argument_count;
    JniCall *call = allocate_zeroed(sizeof(JniCall) + count * sizeof(ffi_type *));
    ffi_type *result = ffi_type_of(method->return_type);
    call->is_direct = count <= DIRECT_WORDS && result == &ffi_type_sint64;
    for (unsigned i = 0; i < count; i++) {
        call->types[i] = ffi_type_of(i < first ? TYPE_REFERENCE : method->argument_types[i - first]);
        call->is_direct &= call->types[i] == &ffi_type_sint64;
    }
    if (!call->is_direct)
        CHECK(ffi_prep_cif(&call->interface, FFI_DEFAULT_ABI, count, result, call->types) == FFI_OK);
    return call;
}

static JniCall *call_of(const Method *method) {
    void **place = &method_state(method)->native;
    void *call = __atomic_load_n(place, __ATOMIC_ACQUIRE);
    if (LIKELY(call))
        return call;
    JniCall *created = create_call(method);
    if (__atomic_compare_exchange_n(place, &call, created, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return created;
    free(created);
    return call;
}

void native_set_function(Method *method, void *function) {
    __atomic_store_n(&call_of(method)->function, function, __ATOMIC_RELEASE);
}

void *native_get_function(const Method *method) {
    return __atomic_load_n(&call_of(method)->function, __ATOMIC_ACQUIRE);
}

static Word word_of_argument(Slot *slot, BasicType type) {
    if (type == TYPE_REFERENCE)
        return (Ref)*slot ? (Word)slot_handle(slot) : 0;
    return type_is_wide(type) ? slots_get_long(slot) : (int32_t)*slot;
}

static Value value_of_result(Word result, BasicType type) {
    switch (type) {
    case TYPE_VOID: return VOID_VALUE;
    case TYPE_BOOLEAN: return int_value((uint8_t)result != 0);
    case TYPE_REFERENCE: return ref_value(jni_ref((jobject)result));
    default: return value_load(&result, type);
    }
}

// Kept out of line so that a builtin's call does not pay for this frame.
static __attribute__((noinline)) Value call_jni(Thread *thread, Method *method, Slot *arguments) {
    JniCall *call = call_of(method);
    void *function = __atomic_load_n(&call->function, __ATOMIC_ACQUIRE);
    if (UNLIKELY(!function)) {
        function = binding_find_function(thread, method);
        if (!function)
            return VOID_VALUE;
        native_set_function(method, function);
    }

    JNI_CALL_SCOPE(thread);
    Word words[HIDDEN_ARGUMENTS + UINT8_MAX], result;
    unsigned count = 0;
    words[count++] = (Word)thread;
    if (method_is_static(method))
        words[count++] = (Word)handle_new(thread, class_mirror(method->holder));
    for (unsigned i = 0; i < method->argument_count; i++) {
        words[count++] = word_of_argument(arguments, method->argument_types[i]);
        arguments += type_is_wide(method->argument_types[i]) ? 2 : 1;
    }

    thread_park(thread);
    if (call->is_direct) {
        while (count < DIRECT_WORDS)
            words[count++] = 0;
        result = ((DirectFunction)function)(words[0], words[1], words[2], words[3], words[4], words[5],
                                            words[6], words[7], words[8], words[9], words[10], words[11]);
    } else {
        void *addresses[count];
        for (unsigned i = 0; i < count; i++)
            addresses[i] = &words[i];
        ffi_call(&call->interface, FFI_FN(function), &result, addresses);
    }
    native_entry_begin(thread);
    jni_critical_depth = 0; // a section that the function left open ends with it
    return thread->exception ? VOID_VALUE : value_of_result(result, method->return_type);
}

Value native_call(Thread *thread, Method *method, Slot *arguments) {
    if (UNLIKELY(native_call_filter) && !native_call_filter(thread, method))
        return VOID_VALUE;
    unsigned binding = LIKELY(method->builtin) ? method->builtin : binding_classify(method);
    HANDLE_SCOPE(thread);
    if (binding < BINDING_JNI)
        return __start_aotc_builtins[binding - 1].function(thread, arguments);
    if (method->linker == LINKER_NATIVE)
        return foreign_linker_call(thread, method, arguments);
    return call_jni(thread, method, arguments);
}
