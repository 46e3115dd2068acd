// See shortcuts.h. Strings that are not Latin-1 are left to the bytecode, as is anything that throws.
#include "runtime/jdk/shortcuts.h"

#include "runtime/jdk/members.h"
#include "runtime/jdk/string_content.h"

#include <string.h>

#define STRING "java/lang/String"

static JDK_FIELD(hash_field, STRING, "hash", "I");
static JDK_METHOD(length_method, STRING, "length", "()I");
static JDK_METHOD(character_method, STRING, "charAt", "(I)C");
static JDK_METHOD(hash_method, STRING, "hashCode", "()I");
static JDK_METHOD(equals_method, STRING, "equals", "(Ljava/lang/Object;)Z");
static JDK_METHOD(first_index_method, STRING, "indexOf", "(I)I");
static JDK_METHOD(last_index_method, STRING, "lastIndexOf", "(I)I");

static bool length(const Slot *arguments, int32_t *result) {
    StringContent content = string_content((Ref)arguments[0]);
    *result = (int32_t)(content.size >> content.is_wide);
    return true;
}

static bool character(const Slot *arguments, int32_t *result) {
    StringContent content = string_content((Ref)arguments[0]);
    if (content.is_wide || arguments[1] >= content.size)
        return false;
    *result = content.bytes[arguments[1]];
    return true;
}

// A hash of zero is cached in another field, which the bytecode sees to.
static bool hash(const Slot *arguments, int32_t *result) {
    int32_t *cache = &OBJECT_FIELD(int32_t, (Ref)arguments[0], hash_field);
    *result = *cache;
    if (*result)
        return true;
    StringContent content = string_content((Ref)arguments[0]);
    for (size_t i = 0; i < content.size && !content.is_wide; i++)
        *result = 31 * *result + content.bytes[i];
    if (*result)
        *cache = *result;
    return *result;
}

static bool equals(const Slot *arguments, int32_t *result) {
    Ref other = (Ref)arguments[1];
    *result = other && object_class(other) == jdk_string_class &&
              string_content_equals(string_content((Ref)arguments[0]), string_content(other));
    return true;
}

static bool search(const Slot *arguments, int32_t *result, void *(*find)(const void *, int, size_t)) {
    StringContent content = string_content((Ref)arguments[0]);
    if (content.is_wide || arguments[1] > UINT8_MAX)
        return false;
    const uint8_t *found = find(content.bytes, (int)arguments[1], content.size);
    *result = found ? (int32_t)(found - content.bytes) : -1;
    return true;
}

static bool first_index(const Slot *arguments, int32_t *result) {
    return search(arguments, result, memchr);
}

static bool last_index(const Slot *arguments, int32_t *result) {
    return search(arguments, result, memrchr);
}

Shortcut shortcut_for(const Method *method) {
    const struct {
        const Method *method;
        Shortcut shortcut;
    } all[] = {{length_method, length}, {character_method, character},     {hash_method, hash},
               {equals_method, equals}, {first_index_method, first_index}, {last_index_method, last_index}};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].method == method)
            return all[i].shortcut;
    return NULL;
}
