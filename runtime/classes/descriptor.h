// Reading descriptors that are known to be well formed.
#pragma once

#include "runtime/base/types.h"

// The type of the field descriptor, or V, that starts at `text`.
BasicType descriptor_type(const char *text);
// Where that descriptor ends.
const char *descriptor_skip(const char *text);
const char *descriptor_return_type(const char *method_descriptor);
// The slots that the parameters take, without a receiver.
unsigned descriptor_parameter_slots(const char *method_descriptor);
// As in Java source: "int[]" or "java.lang.String". The caller frees it.
char *descriptor_external_name(const char *text);
// The class of the descriptor at `text`, primitive types too, loaded through `loader`.
Class *descriptor_load_class(Thread *thread, Loader *loader, const char *text);

char type_descriptor_letter(BasicType type);
const char *type_name(BasicType type); // "int"; "object" for a reference
