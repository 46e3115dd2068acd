// The table of intrinsic methods, and the rules for trusting the JDK's final fields.
#include "runtime/jdk/intrinsics.h"

#include "runtime/classes/loader.h"
#include "runtime/jdk/members.h"

#include <string.h>

static JDK_CLASS(system_class, "java/lang/System");
static JDK_CLASS(reference_class, "java/lang/ref/Reference");
static JDK_CLASS(call_site_class, "java/lang/invoke/CallSite");
static JDK_CLASS(integer_class, "java/lang/Integer");
static JDK_CLASS(integer_cache_class, "java/lang/Integer$IntegerCache");
static JDK_CLASS(long_cache_class, "java/lang/Long$LongCache");
static JDK_FIELD(referent_offset, "java/lang/ref/Reference", "referent", "Ljava/lang/Object;");

// The rows hold their text in place, so that the table needs no relocation at start-up.
typedef struct IntrinsicRow {
    char class_name[36];
    char name[28];       // a * stands for the name of a type, as in Unsafe's accessors
    char descriptor[28]; // how it starts
    Intrinsic intrinsic;
} IntrinsicRow;

#define UNSAFE "jdk/internal/misc/Unsafe"
#define ADDRESS "(Ljava/lang/Object;J"
#define INTEGER_AND_LONG(name, intrinsic) \
    {"java/lang/Integer", name, "", intrinsic}, { \
        "java/lang/Long", name, "", intrinsic \
    }

static const IntrinsicRow rows[] = {
    {"java/lang/Object", "getClass", "", INTRINSIC_GET_CLASS},
    {"java/lang/Object", "hashCode", "", INTRINSIC_HASH_CODE},
    {"java/lang/Object", "clone", "", INTRINSIC_CLONE},
    {"java/lang/System", "identityHashCode", "", INTRINSIC_IDENTITY_HASH_CODE},
    {"java/lang/System", "arraycopy", "", INTRINSIC_ARRAY_COPY},
    {"java/lang/System", "nanoTime", "", INTRINSIC_NANO_TIME},
    {"java/lang/reflect/Array", "getLength", "", INTRINSIC_ARRAY_LENGTH},
    {"java/lang/reflect/Array", "newArray", "", INTRINSIC_NEW_ARRAY},
    {"java/lang/Class", "isInstance", "", INTRINSIC_IS_INSTANCE},
    {"java/lang/Class", "isAssignableFrom", "", INTRINSIC_IS_ASSIGNABLE_FROM},
    {"java/lang/Class", "isHidden", "", INTRINSIC_IS_HIDDEN},
    {"java/lang/Class", "getSuperclass", "", INTRINSIC_GET_SUPERCLASS},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "", INTRINSIC_GET_CALLER_CLASS},
    {"java/lang/Thread", "currentThread", "", INTRINSIC_CURRENT_THREAD},
    {"java/lang/Thread", "currentCarrierThread", "", INTRINSIC_CURRENT_CARRIER_THREAD},
    {"java/lang/Thread", "scopedValueCache", "", INTRINSIC_SCOPED_VALUE_CACHE},
    {"java/lang/ref/Reference", "reachabilityFence", "", INTRINSIC_KEEP_ALIVE},
    {"java/lang/ref/Reference", "refersTo0", "", INTRINSIC_REFERS_TO},
    {"java/lang/ref/PhantomReference", "refersTo0", "", INTRINSIC_REFERS_TO},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "", INTRINSIC_IS_COMPILE_CONSTANT},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "", INTRINSIC_PROFILE_BOOLEAN},
    {"jdk/internal/util/Preconditions", "checkIndex", "", INTRINSIC_CHECK_INDEX},

    {UNSAFE, "get*", ADDRESS, INTRINSIC_UNSAFE_GET},
    {UNSAFE, "get*Unaligned", ADDRESS ")", INTRINSIC_UNSAFE_GET},
    {UNSAFE, "get*Volatile", ADDRESS, INTRINSIC_UNSAFE_GET_VOLATILE},
    {UNSAFE, "get*Acquire", ADDRESS, INTRINSIC_UNSAFE_GET_VOLATILE},
    {UNSAFE, "put*", ADDRESS, INTRINSIC_UNSAFE_PUT},
    {UNSAFE, "putShortUnaligned", ADDRESS "S)", INTRINSIC_UNSAFE_PUT},
    {UNSAFE, "putCharUnaligned", ADDRESS "C)", INTRINSIC_UNSAFE_PUT},
    {UNSAFE, "putIntUnaligned", ADDRESS "I)", INTRINSIC_UNSAFE_PUT},
    {UNSAFE, "putLongUnaligned", ADDRESS "J)", INTRINSIC_UNSAFE_PUT},
    {UNSAFE, "put*Release", ADDRESS, INTRINSIC_UNSAFE_PUT_RELEASE},
    {UNSAFE, "put*Opaque", ADDRESS, INTRINSIC_UNSAFE_PUT_RELEASE},
    {UNSAFE, "put*Volatile", ADDRESS, INTRINSIC_UNSAFE_PUT_VOLATILE},
    {UNSAFE, "compareAndSetInt", "", INTRINSIC_UNSAFE_COMPARE_AND_SET},
    {UNSAFE, "compareAndSetLong", "", INTRINSIC_UNSAFE_COMPARE_AND_SET},
    {UNSAFE, "compareAndSetReference", "", INTRINSIC_UNSAFE_COMPARE_AND_SET},
    {UNSAFE, "compareAndExchangeInt", "", INTRINSIC_UNSAFE_COMPARE_AND_EXCHANGE},
    {UNSAFE, "compareAndExchangeLong", "", INTRINSIC_UNSAFE_COMPARE_AND_EXCHANGE},
    {UNSAFE, "compareAndExchangeReference", "", INTRINSIC_UNSAFE_COMPARE_AND_EXCHANGE},
    {UNSAFE, "getAndSetInt", "", INTRINSIC_UNSAFE_GET_AND_SET},
    {UNSAFE, "getAndSetLong", "", INTRINSIC_UNSAFE_GET_AND_SET},
    {UNSAFE, "getAndSetReference", "", INTRINSIC_UNSAFE_GET_AND_SET},
    {UNSAFE, "getAndAddInt", "", INTRINSIC_UNSAFE_GET_AND_ADD},
    {UNSAFE, "getAndAddLong", "", INTRINSIC_UNSAFE_GET_AND_ADD},
    {UNSAFE, "copyMemory0", "", INTRINSIC_UNSAFE_COPY_MEMORY},
    {UNSAFE, "allocateInstance", "", INTRINSIC_ALLOCATE_INSTANCE},
    {UNSAFE, "loadFence", "", INTRINSIC_LOAD_FENCE},
    {UNSAFE, "storeFence", "", INTRINSIC_STORE_FENCE},
    {UNSAFE, "storeStoreFence", "", INTRINSIC_STORE_FENCE},
    {UNSAFE, "fullFence", "", INTRINSIC_FULL_FENCE},

    {"java/lang/Integer", "valueOf", "(I)", INTRINSIC_BOX},
    {"java/lang/Long", "valueOf", "(J)", INTRINSIC_BOX},
    {"java/lang/Float", "floatToRawIntBits", "", INTRINSIC_RAW_BITS},
    {"java/lang/Float", "intBitsToFloat", "", INTRINSIC_RAW_BITS},
    {"java/lang/Double", "doubleToRawLongBits", "", INTRINSIC_RAW_BITS},
    {"java/lang/Double", "longBitsToDouble", "", INTRINSIC_RAW_BITS},
    INTEGER_AND_LONG("bitCount", INTRINSIC_BIT_COUNT),
    INTEGER_AND_LONG("numberOfLeadingZeros", INTRINSIC_LEADING_ZEROS),
    INTEGER_AND_LONG("numberOfTrailingZeros", INTRINSIC_TRAILING_ZEROS),
    INTEGER_AND_LONG("reverseBytes", INTRINSIC_REVERSE_BYTES),
    INTEGER_AND_LONG("rotateLeft", INTRINSIC_ROTATE_LEFT),
    INTEGER_AND_LONG("rotateRight", INTRINSIC_ROTATE_RIGHT),
    INTEGER_AND_LONG("divideUnsigned", INTRINSIC_UNSIGNED_DIVIDE),
    INTEGER_AND_LONG("remainderUnsigned", INTRINSIC_UNSIGNED_REMAINDER),
    {"java/lang/Math", "multiplyHigh", "", INTRINSIC_MULTIPLY_HIGH},
    {"java/lang/Math", "unsignedMultiplyHigh", "", INTRINSIC_UNSIGNED_MULTIPLY_HIGH},
    {"java/lang/Math", "min", "(II)", INTRINSIC_MINIMUM},
    {"java/lang/Math", "min", "(JJ)", INTRINSIC_MINIMUM},
    {"java/lang/Math", "max", "(II)", INTRINSIC_MAXIMUM},
    {"java/lang/Math", "max", "(JJ)", INTRINSIC_MAXIMUM},
    {"java/lang/Math", "abs", "", INTRINSIC_ABSOLUTE},
    {"java/lang/Math", "sqrt", "", INTRINSIC_SQUARE_ROOT},
    {"java/lang/StrictMath", "sqrt", "", INTRINSIC_SQUARE_ROOT},
    {"java/lang/Math", "floor", "", INTRINSIC_FLOOR},
    {"java/lang/Math", "ceil", "", INTRINSIC_CEILING},
    {"java/lang/Math", "rint", "", INTRINSIC_ROUND_TO_EVEN},
    {"java/lang/Math", "sin", "", INTRINSIC_SINE},
    {"java/lang/Math", "cos", "", INTRINSIC_COSINE},
    {"java/lang/Math", "tan", "", INTRINSIC_TANGENT},
    {"java/lang/Math", "exp", "", INTRINSIC_EXPONENTIAL},
    {"java/lang/Math", "log", "", INTRINSIC_LOGARITHM},
    {"java/lang/Math", "pow", "", INTRINSIC_POWER},
    {"java/lang/Math", "fma", "", INTRINSIC_FUSED_MULTIPLY_ADD},

    {"java/lang/StringUTF16", "getChar", "", INTRINSIC_GET_WIDE_CHAR},
    {"java/lang/StringUTF16", "putChar", "", INTRINSIC_PUT_WIDE_CHAR},
    {"java/lang/StringUTF16", "compress", "([CI[BII)", INTRINSIC_COMPRESS},
    {"java/lang/StringLatin1", "equals", "", INTRINSIC_BYTES_EQUAL},
    {"java/lang/StringLatin1", "indexOfChar", "", INTRINSIC_INDEX_OF_BYTE},
    {"java/lang/StringLatin1", "indexOf", "([BI[BII)", INTRINSIC_INDEX_OF_BYTES},
    {"java/lang/StringLatin1", "inflate", "([BI[CII)", INTRINSIC_INFLATE},
    {"java/lang/StringUTF16", "indexOfChar", "", INTRINSIC_INDEX_OF_WIDE_CHAR},
    {"java/lang/StringUTF16", "indexOfUnsafe", "", INTRINSIC_INDEX_OF_WIDE},
    {"java/lang/StringUTF16", "indexOfLatin1Unsafe", "", INTRINSIC_INDEX_OF_BYTES_IN_WIDE},
    {"java/lang/StringCoding", "implEncodeAsciiArray", "", INTRINSIC_ENCODE_ASCII},
    {"java/lang/StringCoding", "countPositives", "", INTRINSIC_COUNT_POSITIVES},
    {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", INTRINSIC_MISMATCH},
    {"jdk/internal/util/ArraysSupport", "vectorizedHashCode", "", INTRINSIC_HASH_ARRAY},
    {"sun/security/provider/SHA2", "implCompress0", "", INTRINSIC_SHA256_BLOCK},
    {"java/math/BigInteger", "implMultiplyToLen", "", INTRINSIC_MULTIPLY_MAGNITUDES},
    {"java/math/BigInteger", "implSquareToLen", "", INTRINSIC_SQUARE_MAGNITUDE},
    {"java/math/BigInteger", "implMontgomeryMultiply", "", INTRINSIC_MONTGOMERY_MULTIPLY},
    {"java/math/BigInteger", "implMontgomerySquare", "", INTRINSIC_MONTGOMERY_SQUARE},
    {"sun/security/provider/SHA", "implCompress0", "", INTRINSIC_SHA1_BLOCK},
    {"com/sun/crypto/provider/AESCrypt", "implEncryptBlock", "", INTRINSIC_AES_ENCRYPT},
    {"com/sun/crypto/provider/AESCrypt", "implDecryptBlock", "", INTRINSIC_AES_DECRYPT},
    {"com/sun/crypto/provider/GHASH", "processBlocks", "([BII[J[J)", INTRINSIC_GHASH},
    {"java/util/zip/CRC32", "updateBytes0", "", INTRINSIC_CRC32},
    {"java/util/zip/CRC32C", "updateBytes", "", INTRINSIC_CRC32C},
    {"java/util/Base64$Encoder", "encodeBlock", "", INTRINSIC_BASE64_ENCODE},
    {"java/util/Base64$Decoder", "decodeBlock", "", INTRINSIC_BASE64_DECODE},
};

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool name_matches(const char *name, const char *pattern) {
    static const char types[][10] = {"Boolean", "Byte",  "Char",   "Short",    "Int",
                                     "Long",    "Float", "Double", "Reference"};
    for (; *pattern != '*'; name++, pattern++) {
        if (*name != *pattern)
            return false;
        if (!*name)
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (starts_with(name, types[i]))
            return strcmp(name + strlen(types[i]), pattern + 1) == 0;
    return false;
}

static bool row_names_class(const IntrinsicRow *row, const Symbol *name) {
    return name->length < sizeof row->class_name && !row->class_name[name->length] &&
           row->class_name[name->length - 1] && memcmp(row->class_name, name->text, name->length) == 0;
}

bool intrinsics_may_apply(const Class *class) {
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (row_names_class(&rows[i], class->name))
            return true;
    return false;
}

uint16_t intrinsic_find(const Method *method) {
    for (const IntrinsicRow *row = rows; row < rows + COUNT_OF(rows); row++)
        if (name_matches(method->name->text, row->name) && row_names_class(row, method->holder->name) &&
            starts_with(method->descriptor->text, row->descriptor))
            return row->intrinsic;
    return INTRINSIC_NONE;
}

static bool is_in_package(const Class *class, const char *package) {
    return starts_with(class->name->text, package) && !strchr(class->name->text + strlen(package), '/');
}

bool field_is_truly_final(const Field *field) {
    const Class *holder = field->holder;
    if (!(field->access_flags & ACC_FINAL) || field_is_call_site_target(field))
        return false;
    // System.setIn, setOut and setErr write its only public fields.
    if (holder == system_class)
        return !(field->access_flags & ACC_PUBLIC);
    if (field->flags & FIELD_TRUSTED_FINAL)
        return true;
    return holder->loader == loader_boot() &&
           (is_in_package(holder, "java/lang/invoke/") || is_in_package(holder, "sun/invoke/") ||
            starts_with(holder->name->text, "jdk/internal/foreign/") || holder == jdk_string_class ||
            box_value_field(holder) ||
            (starts_with(holder->name->text, "java/util/concurrent/atomic/") &&
             strstr(holder->name->text, "FieldUpdater")));
}

bool field_is_referent(const Field *field) {
    return field->holder == reference_class && field->offset == referent_offset &&
           !(field->access_flags & ACC_STATIC);
}

bool field_is_call_site_target(const Field *field) {
    return field->holder == call_site_class && strcmp(field->name->text, "target") == 0;
}

uint32_t reference_referent_offset(void) {
    return referent_offset;
}

static Field *field_named(const Class *class, const char *name) {
    for (unsigned i = 0; i < class->field_count; i++)
        if (strcmp(class->fields[i].name->text, name) == 0)
            return &class->fields[i];
    return NULL;
}

Field *box_value_field(const Class *class) {
    static const char names[][10] = {"Boolean", "Byte", "Character", "Short",
                                     "Integer", "Long", "Float",     "Double"};
    if (class->loader != loader_boot() || !starts_with(class->name->text, "java/lang/"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(class->name->text + strlen("java/lang/"), names[i]) == 0)
            return field_named(class, "value");
    return NULL;
}

BoxCache box_cache(const Class *class) {
    const Class *cache = class == integer_class ? integer_cache_class : long_cache_class;
    if (class_state(cache) != CLASS_INITIALIZED)
        return (BoxCache){0};
    return (BoxCache){object_get_ref(class_mirror(cache), field_named(cache, "cache")->offset), INT8_MIN};
}

Field *intrinsic_receiver_field(const Method *method) {
    switch (method->intrinsic) {
    case INTRINSIC_SHA1_BLOCK:
    case INTRINSIC_SHA256_BLOCK: return field_named(method->holder, "state");
    case INTRINSIC_AES_ENCRYPT:
    case INTRINSIC_AES_DECRYPT: return field_named(method->holder, "K");
    default: return NULL;
    }
}
