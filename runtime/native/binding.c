// The search for a native method's builtin or JNI function.
#include "runtime/native/binding.h"

#include "runtime/classes/loader.h"
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/native_libraries.h"
#include "runtime/native/libraries.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool builtin_matches(const Builtin *builtin, const Method *method) {
    return builtin->name[0] == method->name->text[0] && strcmp(builtin->name, method->name->text) == 0 &&
           strcmp(builtin->class_name, method->holder->name->text) == 0 &&
           (!builtin->descriptor || strcmp(builtin->descriptor, method->descriptor->text) == 0);
}

uint16_t binding_classify(Method *method) {
    if (method->holder->loader == loader_boot())
        for (const Builtin *builtin = __start_aotc_builtins; builtin < __stop_aotc_builtins; builtin++)
            if (builtin_matches(builtin, method))
                return method->builtin = (uint16_t)(builtin - __start_aotc_builtins + 1);
    return method->builtin = BINDING_JNI;
}

bool native_is_builtin(Method *method) {
    return (method->builtin ? method->builtin : binding_classify(method)) < BINDING_JNI;
}

enum { ESCAPE_LENGTH = 6 }; // the longest form of a character: _0abcd

// Appends modified UTF-8 text as the JNI specification spells it in a symbol.
static char *append_mangled(char *output, const char *text, size_t length) {
    const uint8_t *next = (const uint8_t *)text, *end = next + length;
    while (next < end) {
        unsigned character = *next++;
        if (character >= 0xE0) {
            character = (character & 0xF) << 12 | (next[0] & 0x3F) << 6 | (next[1] & 0x3F);
            next += 2;
        } else if (character >= 0xC0) {
            character = (character & 0x1F) << 6 | (*next++ & 0x3F);
        }
        switch (character) {
        case '/': *output++ = '_'; break;
        case '_': output = stpcpy(output, "_1"); break;
        case ';': output = stpcpy(output, "_2"); break;
        case '[': output = stpcpy(output, "_3"); break;
        default:
            if (character < 0x80 && isalnum((int)character))
                *output++ = (char)character;
            else
                output += snprintf(output, ESCAPE_LENGTH + 1, "_0%04x", character);
        }
    }
    return output;
}

// The long form adds the parameter types. The caller frees the result.
static char *jni_name(const Method *method, bool is_long) {
    const Symbol *holder = method->holder->name;
    size_t characters = (size_t)holder->length + method->name->length + method->descriptor->length;
    char *name = allocate_zeroed(sizeof "Java____" + characters * ESCAPE_LENGTH);
    char *end = append_mangled(stpcpy(name, "Java_"), holder->text, holder->length);
    end = append_mangled(stpcpy(end, "_"), method->name->text, method->name->length);
    if (is_long) {
        const char *parameters = method->descriptor->text + 1;
        append_mangled(stpcpy(end, "__"), parameters, strcspn(parameters, ")"));
    }
    return name;
}

static void *find_in_library(Thread *thread, unsigned library, const Method *method) {
    void *function = NULL;
    for (int is_long = 0; is_long < 2 && !function && !thread->exception; is_long++) {
        AUTO_FREE char *name = jni_name(method, is_long);
        function = library_find(thread, library, name);
    }
    return function;
}

static void *bind_in_library(Thread *thread, unsigned library, Method *method) {
    void *function = find_in_library(thread, library, method);
    if (!function)
        return native_get_function(method); // setting the library up may have registered it
    method->builtin = BINDING_JNI + library;
    library_prepare_call(thread, library, method);
    return function;
}

static void *find_in_jdk(Thread *thread, Method *method) {
    unsigned known = method->builtin;
    if (known > BINDING_JNI)
        return bind_in_library(thread, known - BINDING_JNI, method);
    // Libraries that are open already come first, since the others cost a dlopen to ask.
    void *function = NULL;
    for (int open_only = 1; open_only >= 0; open_only--)
        for (unsigned library = LIBRARY_JAVA; library <= library_count() && !function && !thread->exception;
             library++)
            if (!open_only || library_is_open(library))
                function = bind_in_library(thread, library, method);
    return function;
}

static void *find_through_loader(Thread *thread, const Method *method) {
    void *function = NULL;
    for (int is_long = 0; is_long < 2 && !function && !thread->exception; is_long++) {
        AUTO_FREE char *name = jni_name(method, is_long);
        function = native_libraries_find(thread, method, name);
    }
    return function;
}

void *binding_find_function(Thread *thread, Method *method) {
    if (method->flags & METHOD_POLYMORPHIC) {
        if (strcmp(strrchr(method->holder->name->text, '/'), "/VarHandle") == 0)
            throw_new(thread, "java/lang/UnsupportedOperationException",
                      "VarHandle access mode methods cannot be invoked reflectively");
        else
            throw_new(thread, "java/lang/UnsupportedOperationException",
                      "MethodHandle.%s cannot be invoked reflectively", method->name->text);
        return NULL;
    }
    void *function = method->holder->loader == loader_boot() ? find_in_jdk(thread, method) : NULL;
    if (!function && !thread->exception)
        function = find_through_loader(thread, method);
    if (!function && !thread->exception) {
        AUTO_FREE char *name = method_external_name(method);
        throw_new(thread, "java/lang/UnsatisfiedLinkError", "'%s'", name);
    }
    return thread->exception ? NULL : function;
}

void native_prepare_image(Thread *thread) {
    for (Class *class = loader_boot()->classes; class; class = class->next_in_loader) {
        for (Method *method = class->methods; method < class->methods + class->method_count; method++) {
            if (!(method->access_flags & ACC_NATIVE) || native_is_builtin(method))
                continue;
            // The first answer counts, since a library also answers for those that it links to.
            for (unsigned library = LIBRARY_JAVA; library <= library_count(); library++)
                if (method->builtin == BINDING_JNI && library_is_open(library) &&
                    find_in_library(thread, library, method))
                    method->builtin = BINDING_JNI + library;
        }
    }
}
