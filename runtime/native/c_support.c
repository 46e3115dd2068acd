// Small services that the JDK's C code imports from the VM.
#include "runtime/native/native.h"

#include <stdarg.h>
#include <stdio.h>

// Unlike vsnprintf, this reports a text that does not fit as -1.
JNIEXPORT int jio_vsnprintf(char *output, size_t size, const char *format, va_list arguments) {
    if ((intptr_t)size <= 0)
        return -1;
    int length = vsnprintf(output, size, format, arguments);
    return length >= 0 && (size_t)length < size ? length : -1;
}

JNIEXPORT int jio_snprintf(char *output, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(output, size, format, arguments);
    va_end(arguments);
    return length;
}

JNIEXPORT int jio_vfprintf(FILE *file, const char *format, va_list arguments) {
    return vfprintf(file, format, arguments);
}

JNIEXPORT char *JVM_NativePath(char *path) {
    return path;
}

JNIEXPORT jboolean JVM_IsStaticallyLinked(void) {
    return JNI_FALSE;
}
