// Writing to a FileOutputStream. libjava has this too, but a program that only prints would spend a good part
// of its life opening that library.
#include "runtime/jdk/exceptions.h"
#include "runtime/jdk/members.h"
#include "runtime/native/native.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static JDK_FIELD(stream_descriptor_field, "java/io/FileOutputStream", "fd", "Ljava/io/FileDescriptor;");
static JDK_FIELD(descriptor_number_field, "java/io/FileDescriptor", "fd", "I");

enum { STACK_BUFFER_BYTES = 8192, CLOSED = -1 };

// The stream may be closed by another thread between two writes.
static void write_fully(Thread *thread, Handle stream, const char *bytes, size_t length) {
    while (length > 0 && !thread->exception) {
        Ref descriptor = object_get_ref(*stream, stream_descriptor_field);
        int number = descriptor ? OBJECT_FIELD(int32_t, descriptor, descriptor_number_field) : CLOSED;
        if (number == CLOSED) {
            throw_new(thread, "java/io/IOException", "Stream Closed");
            return;
        }
        thread_park(thread);
        ssize_t written = TEMP_FAILURE_RETRY(write(number, bytes, length));
        int error = errno;
        thread_unpark(thread);
        if (written < 0)
            throw_new(thread, "java/io/IOException", "%s", strerror(error));
        bytes += written;
        length -= written;
    }
}

BUILTIN(file_write_bytes, "java/io/FileOutputStream", "writeBytes", NULL) {
    Ref array = (Ref)arguments[1];
    int32_t start = (int32_t)arguments[2], length = (int32_t)arguments[3];
    if (!array || start < 0 || length < 0 || start > array_length(array) - length) {
        throw_new(thread, array ? "java/lang/IndexOutOfBoundsException" : "java/lang/NullPointerException",
                  NULL);
        return VOID_VALUE;
    }
    // The array may move while the thread waits. One write of the whole keeps appended records in one piece.
    char small[length <= STACK_BUFFER_BYTES ? length + 1 : 1];
    AUTO_FREE char *large = length > STACK_BUFFER_BYTES ? reallocate(NULL, length) : NULL;
    const char *copy = memcpy(large ? large : small, ARRAY_DATA(char, array) + start, length);
    write_fully(thread, slot_handle(&arguments[0]), copy, length);
    return VOID_VALUE;
}
