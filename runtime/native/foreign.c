// Moving the values of a downcall or upcall between Java's slots and the words of a C call.
#include "runtime/native/foreign.h"

#include "runtime/interpreter/interpreter.h"
#include "runtime/jdk/invoke.h"
#include "runtime/jdk/java_threads.h"
#include "runtime/jdk/jni_support.h"
#include "runtime/native/native.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void place_arguments(const ForeignSignature *signature, const Method *linker, const Slot *slots,
                            int64_t *words) {
    for (unsigned i = 0; i + 1 < linker->argument_count; i++) {
        BasicType type = linker->argument_types[i];
        Value value = slots_get(slots, type);
        slots += type_is_wide(type) ? 2 : 1;
        if (signature->places[i] == FOREIGN_OFFSET)
            words[signature->places[i - 1]] += value.j;
        else if (type == TYPE_REFERENCE)
            words[signature->places[i]] = value.ref ? (int64_t)object_at(value.ref) : 0;
        else
            words[signature->places[i]] = type == TYPE_INT ? value.i : value.j;
    }
}

Value foreign_downcall(Thread *thread, ForeignSignature *signature, const Method *linker,
                       const Slot *arguments, bool is_critical) {
    unsigned count = signature->interface.nargs;
    int64_t words[FOREIGN_FIRST_ARGUMENT + count], results[FOREIGN_MAXIMUM_RESULTS] = {0};
    void *addresses[count];
    memset(words, 0, sizeof words);
    place_arguments(signature, linker, arguments, words);
    for (unsigned i = 0; i < count; i++)
        addresses[i] = &words[FOREIGN_FIRST_ARGUMENT + i];

    if (!is_critical)
        thread_park(thread);
    ffi_call(&signature->interface, FFI_FN(words[FOREIGN_TARGET]), results, addresses);
    if (words[FOREIGN_ERRNO_BUFFER])
        *(int *)words[FOREIGN_ERRNO_BUFFER] = errno;
    if (!is_critical)
        thread_unpark(thread);

    for (uint32_t i = 0; words[FOREIGN_RESULT_BUFFER] && i < signature->result_count; i++)
        *(int64_t *)(words[FOREIGN_RESULT_BUFFER] + signature->result_offsets[i]) = results[i];
    return linker->return_type == TYPE_VOID ? VOID_VALUE : value_load(results, linker->return_type);
}

typedef struct Upcall {
    struct Upcall *next;
    ffi_closure *closure;
    void *function;
    ForeignSignature *signature;
    Root method_handle;
} Upcall;

static Upcall *upcalls;
static pthread_mutex_t upcalls_lock = PTHREAD_MUTEX_INITIALIZER;

// A thread of C's own is attached by its first upcall, and stays so until it ends.
static pthread_key_t attached_key;

static void detach(void *thread) {
    java_thread_detach(thread);
}

static void create_attached_key(void) {
    CHECK(pthread_key_create(&attached_key, detach) == 0);
}

static Thread *attached_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!current_thread) {
        pthread_once(&once, create_attached_key);
        if (!java_thread_attach(NULL, NULL, true))
            fail("cannot attach a native thread for an upcall");
        pthread_setspecific(attached_key, current_thread);
    }
    return current_thread;
}

static void run_upcall(UNUSED ffi_cif *interface, void *results, void **addresses, void *context) {
    const Upcall *upcall = context;
    const ForeignSignature *signature = upcall->signature;
    NATIVE_ENTRY(attached_thread());
    HANDLE_SCOPE(thread);
    Ref form = object_get_ref(*upcall->method_handle, method_handle_form_field);
    Method *entry = member_name_method(object_get_ref(form, lambda_form_entry_field));

    _Alignas(16) char buffer[FOREIGN_RESULT_BUFFER_BYTES] = {0};
    Value values[entry->argument_count];
    values[0] = ref_value(*upcall->method_handle);
    for (unsigned i = 1; i < entry->argument_count; i++) {
        int32_t place = signature->places[i - 1];
        values[i] = place == FOREIGN_RESULT_BUFFER
                        ? long_value((int64_t)buffer)
                        : value_load(addresses[place - FOREIGN_FIRST_ARGUMENT], entry->argument_types[i]);
    }
    Value result = call_java_values(thread, entry, values);
    if (thread->exception) {
        jni_support_describe_exception(thread);
        fail("an exception cannot be thrown from an upcall into native code");
    }
    if (signature->result_count == 1)
        *(int64_t *)results = entry->return_type == TYPE_INT ? result.i : result.j;
    else
        for (uint32_t i = 0; i < signature->result_count; i++)
            memcpy((int64_t *)results + i, buffer + signature->result_offsets[i], sizeof(int64_t));
}

void *foreign_upcall_create(ForeignSignature *signature, Ref method_handle) {
    void *function = NULL;
    ffi_closure *closure = ffi_closure_alloc(sizeof(ffi_closure), &function);
    if (!closure) {
        free(signature);
        return NULL;
    }
    Upcall *upcall = allocate_zeroed(sizeof(Upcall));
    *upcall = (Upcall){NULL, closure, function, signature, root_create(arena_permanent(), method_handle)};
    CHECK(ffi_prep_closure_loc(closure, &signature->interface, run_upcall, upcall, function) == FFI_OK);
    pthread_mutex_lock(&upcalls_lock);
    upcall->next = upcalls;
    upcalls = upcall;
    pthread_mutex_unlock(&upcalls_lock);
    return function;
}

bool foreign_upcall_release(void *function) {
    pthread_mutex_lock(&upcalls_lock);
    Upcall **link = &upcalls;
    while (*link && (*link)->function != function)
        link = &(*link)->next;
    Upcall *upcall = *link;
    if (upcall)
        *link = upcall->next;
    pthread_mutex_unlock(&upcalls_lock);
    if (!upcall)
        return false;
    root_release(upcall->method_handle);
    ffi_closure_free(upcall->closure);
    free(upcall->signature);
    free(upcall);
    return true;
}
