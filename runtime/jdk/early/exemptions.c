// What early initialisation takes on trust about the JDK, each item with its reason.
#include "runtime/jdk/early/transaction.h"

#include "runtime/jdk/members.h"
#include "runtime/jdk/mirror.h"

#include <fnmatch.h>
#include <string.h>

#define CLASS "java/lang/Class"
#define UNSAFE "jdk/internal/misc/Unsafe"

static JDK_CLASS(shared_secrets_class, "jdk/internal/access/SharedSecrets");
static JDK_METHOD(get_enum_constants, CLASS, "getEnumConstantsShared", "()[Ljava/lang/Object;");
static JDK_FIELD(enum_constants_field, CLASS, "enumConstants", "[Ljava/lang/Object;");

// `names` is a pattern for fnmatch, with its extended syntax.
typedef struct Members {
    const char *class_name, *names;
    NativeRule rule;
} Members;

static const Members natives[] = {
    {"java/lang/Object", "@(getClass|hashCode)", NATIVE_PURE},
    {"java/lang/Object", "clone", NATIVE_CLONES},
    {"java/lang/String", "intern", NATIVE_PURE},
    {"java/lang/System", "identityHashCode", NATIVE_PURE},
    {"java/lang/System", "arraycopy", NATIVE_COPIES_ARRAY},
    {"java/lang/Float", "*", NATIVE_PURE},
    {"java/lang/Double", "*", NATIVE_PURE},
    {"java/lang/Math", "*", NATIVE_PURE},
    {"java/lang/StrictMath", "*", NATIVE_PURE},
    // Only the boot loader's classes get as far as the last. A program can switch any other loader's
    // assertions.
    {CLASS, "@(is*|getSuperclass|getPrimitiveClass|desiredAssertionStatus0)", NATIVE_PURE},
    {"java/lang/reflect/Array", "getLength", NATIVE_PURE},
    {"java/lang/reflect/Array", "newArray", NATIVE_ALLOCATES},
    {"jdk/internal/misc/CDS", "@(initializeFromArchive|getRandomSeedForDumping)", NATIVE_PURE},
    {"jdk/internal/reflect/Reflection", "getCallerClass", NATIVE_PURE},
    {UNSAFE, "@(objectFieldOffset?|arrayBaseOffset0|arrayIndexScale0|fullFence)", NATIVE_PURE},
    {UNSAFE, "get@(Reference|Boolean|Byte|Char|Short|Int|Long|Float|Double)?(Volatile)",
     NATIVE_READS_ARGUMENT},
    {UNSAFE, "@(put|compareAnd)*", NATIVE_WRITES_ARGUMENT},
    {UNSAFE, "ensureClassInitialized0", NATIVE_INITIALIZES},
    {UNSAFE, "allocateInstance", NATIVE_INSTANTIATES},
};

static const Members trusted_methods[] = {
    // They cache what follows from the class file.
    {CLASS, "@(getName|getSimpleName|getCanonicalName|getPackageName)", 0},
    // The numbers only spread entries over a hash table.
    {"java/lang/ThreadLocal", "nextHashCode", 0},
    // They fill the caches of java.lang.invoke, and initialise none of the classes that they are given.
    {"java/lang/invoke/MethodHandles",
     "@(lookup|publicLookup|arrayElementVarHandle|byteArrayViewVarHandle|byteBufferViewVarHandle)", 0},
    {"java/lang/invoke/MethodHandles$Lookup", "findVarHandle", 0},
    {"java/lang/invoke/Invokers", "checkCustomized", 0},
    {"java/lang/invoke/VarForm", "@(getMemberName|getMemberNameOrNull)", 0},
};

static const Members caches[] = {
    {"java/lang/String", "@(hash|hashIsZero)", 0},
    {"java/lang/Enum", "hash", 0},
};

// Not declared final, but never written once their object is made, or the JDK is up.
static const Members settled_fields[] = {
    {CLASS, "@(enumConstants|module)", 0},
    {"java/lang/ClassLoader", "scl", 0},
    {"java/lang/System", "@(lineSeparator|bootLayer)", 0},
    {"java/math/BigInteger", "@(bitsPerDigit|digitsPerInt|digitsPerLong|intRadix)", 0},
    {"java/util/Locale", "@(baseLocale|localeExtensions)", 0},
    {"java/util/regex/Pattern$Node", "next", 0},
    {"jdk/internal/misc/VM", "@(initLevel|javaLangInvokeInited)", 0},
};

static const Members frozen_arrays[] = {
    {CLASS, "enumConstants", 0},
    {"java/math/BigInteger", "@(mag|bitsPerDigit|digitsPerInt|digitsPerLong|intRadix)", 0},
};

static const Members *find(const Members *list, size_t count, const Class *class, const Symbol *name) {
    for (size_t i = 0; i < count && (class->flags & CLASS_PRIVILEGED); i++)
        if (strcmp(list[i].class_name, class->name->text) == 0 &&
            fnmatch(list[i].names, name->text, FNM_EXTMATCH) == 0)
            return &list[i];
    return NULL;
}

#define FIND(list, member) find(list, COUNT_OF(list), (member)->holder, (member)->name)

NativeRule exemption_for_native(const Method *method) {
    const Members *found = FIND(natives, method);
    return found ? found->rule : NATIVE_REFUSED;
}

bool exemption_trusts_method(const Method *method) {
    return FIND(trusted_methods, method);
}

bool exemption_is_cache(const Field *field) {
    return FIND(caches, field);
}

bool exemption_is_settled(const Field *field) {
    return FIND(settled_fields, field);
}

bool exemption_is_shared_secret(const Field *field) {
    return field->holder == shared_secrets_class && field->type == TYPE_REFERENCE;
}

// A compiler's own tables, such as an enum's $VALUES, are out of reach of source code. The JDK keeps its
// lookup tables in hidden constants, of numbers or strings.
bool exemption_holds_frozen_array(const Field *field) {
    if ((field->flags & FIELD_STABLE) || FIND(frozen_arrays, field))
        return true;
    if ((field->access_flags & (ACC_STATIC | ACC_FINAL | ACC_PUBLIC | ACC_PROTECTED)) !=
        (ACC_STATIC | ACC_FINAL))
        return false;
    if (field->access_flags & ACC_SYNTHETIC)
        return strcmp(field->name->text, "$VALUES") == 0 ||
               fnmatch("$SwitchMap$*", field->name->text, 0) == 0;
    const char *element = field->descriptor->text + strspn(field->descriptor->text, "[");
    return (field->holder->flags & CLASS_PRIVILEGED) &&
           (*element != 'L' || strcmp(element, "Ljava/lang/String;") == 0);
}

// EnumSet and EnumMap ask a class for its constants.
bool exemption_prepare_call(Thread *thread, const Frame *frame) {
    if (frame->method != get_enum_constants || object_get_ref((Ref)frame->locals[0], enum_constants_field))
        return true;
    Class *class = mirror_class((Ref)frame->locals[0]);
    AUTO_FREE char *descriptor = format_text("()[L%s;", class->name->text);
    Method *values = class_declared_method(class, symbol_of("values"), symbol_of(descriptor));
    if (!(class->access_flags & ACC_ENUM) || !values || !method_is_static(values))
        return true;
    Value constants;
    if (!transaction_require(thread, class) || !transaction_call(thread, values, &constants))
        return false;
    object_set_ref(class_mirror(class), enum_constants_field, constants.ref);
    transaction_log_cache(class->mirror, enum_constants_field);
    return true;
}
