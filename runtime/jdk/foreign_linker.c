// The natives that make the stubs of java.lang.foreign. A downcall's stub is a description and not code.
#include "runtime/jdk/foreign_linker.h"

#include "runtime/jdk/members.h"
#include "runtime/native/foreign.h"
#include "runtime/native/native.h"

#include <stdlib.h>

#define STORAGE "jdk/internal/foreign/abi/VMStorage"
#define ENTRY_POINT "jdk/internal/foreign/abi/NativeEntryPoint"
#define UPCALL_LINKER "jdk/internal/foreign/abi/UpcallLinker"
#define UPCALL_STUBS "jdk/internal/foreign/abi/UpcallStubs"

static JDK_FIELD(storage_kind_field, STORAGE, "type", "B");
static JDK_FIELD(storage_index_field, STORAGE, "indexOrOffset", "I");
static JDK_FIELD(entry_point_stub_field, ENTRY_POINT, "downcallStubAddress", "J");
static JDK_FIELD(upcall_arguments_field, UPCALL_LINKER "$CallRegs", "argRegs", "[L" STORAGE ";");
static JDK_FIELD(upcall_results_field, UPCALL_LINKER "$CallRegs", "retRegs", "[L" STORAGE ";");

typedef struct DowncallStub {
    ForeignSignature *signature;
    bool is_critical;
} DowncallStub;

EMPTY_BUILTIN(entry_point_register, ENTRY_POINT, "registerNatives")
EMPTY_BUILTIN(upcall_linker_register, UPCALL_LINKER, "registerNatives")
EMPTY_BUILTIN(upcall_stubs_register, UPCALL_STUBS, "registerNatives")

BUILTIN(linker_is_supported, "jdk/internal/vm/ForeignLinkerSupport", "isSupported0", NULL) {
    return int_value(true);
}

// The caller frees the result.
static ForeignStorage *read_storages(Ref array) {
    ForeignStorage *storages = allocate_zeroed(array_length(array) * sizeof(ForeignStorage));
    for (int32_t i = 0; i < array_length(array); i++) {
        Ref storage = ARRAY_DATA(Ref, array)[i];
        storages[i].kind = storage ? OBJECT_FIELD(uint8_t, storage, storage_kind_field) : FOREIGN_OFFSET;
        storages[i].index = storage ? OBJECT_FIELD(int32_t, storage, storage_index_field) : 0;
    }
    return storages;
}

static ForeignSignature *create_signature(Ref argument_array, Ref result_array) {
    AUTO_FREE ForeignStorage *arguments = read_storages(argument_array);
    AUTO_FREE ForeignStorage *results = read_storages(result_array);
    return foreign_signature_create(
        &(ForeignShape){arguments, results, array_length(argument_array), array_length(result_array)});
}

BUILTIN(make_downcall_stub, ENTRY_POINT, "makeDowncallStub", NULL) {
    DowncallStub *stub = allocate_zeroed(sizeof(DowncallStub));
    stub->signature = create_signature((Ref)arguments[2], (Ref)arguments[3]);
    stub->is_critical = !arguments[6];
    return long_value((int64_t)stub);
}

BUILTIN(free_downcall_stub, ENTRY_POINT, "freeDowncallStub0", NULL) {
    DowncallStub *stub = (DowncallStub *)slots_get_long(arguments);
    free(stub->signature);
    free(stub);
    return int_value(true);
}

Value foreign_linker_call(Thread *thread, const Method *linker, const Slot *arguments) {
    Ref entry_point = (Ref)arguments[linker->argument_slots - 1];
    const DowncallStub *stub = OBJECT_FIELD(DowncallStub *, entry_point, entry_point_stub_field);
    return foreign_downcall(thread, stub->signature, linker, arguments, stub->is_critical);
}

BUILTIN(make_upcall_stub, UPCALL_LINKER, "makeUpcallStub", NULL) {
    Ref registers = (Ref)arguments[2];
    ForeignSignature *signature = create_signature(object_get_ref(registers, upcall_arguments_field),
                                                   object_get_ref(registers, upcall_results_field));
    return long_value((int64_t)foreign_upcall_create(signature, (Ref)arguments[0]));
}

BUILTIN(free_upcall_stub, UPCALL_STUBS, "freeUpcallStub0", NULL) {
    return int_value(foreign_upcall_release((void *)slots_get_long(arguments)));
}
