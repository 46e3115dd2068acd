#include "cache/profile/recording.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, COMPRESSION_LEVEL = 3 };

static const char magic[8] = {'A', 'O', 'T', 'C', 'P', 'R', 'O', 'F'};

static void write_numbers(Writer *writer, const Numbers *numbers) {
    write_number(writer, numbers->count);
    for (size_t i = 0; i < numbers->count; i++)
        write_number(writer, numbers->items[i]);
}

static Numbers read_numbers(Reader *reader, uint64_t limit) {
    Numbers numbers = {0};
    for (size_t count = read_count(reader); count > 0; count--)
        VECTOR_PUSH(numbers, (uint32_t)read_index(reader, limit));
    return numbers;
}

static uint32_t read_counter(Reader *reader) {
    return (uint32_t)read_index(reader, (uint64_t)UINT32_MAX + 1);
}

static void write_class(Writer *writer, const RecordedClass *class) {
    write_text(writer, class->name);
    write_number(writer, class->hash);
    write_number(writer, class->loader);
    write_number(writer, class->is_initialized);
    write_numbers(writer, &class->proxy_interfaces);
    write_numbers(writer, &class->reflective_uses);
}

static RecordedClass read_class(Reader *reader, size_t index) {
    RecordedClass class = {.name = read_text(reader)};
    class.hash = read_number(reader);
    class.loader = (RecordedLoader)read_index(reader, RECORDED_LOADER_COUNT);
    class.is_initialized = read_index(reader, 2);
    class.proxy_interfaces = read_numbers(reader, index);
    class.reflective_uses = read_numbers(reader, UINT32_MAX);
    return class;
}

static void write_method(Writer *writer, const RecordedMethod *method) {
    write_number(writer, method->class_index);
    write_text(writer, method->name);
    write_text(writer, method->descriptor);
    write_number(writer, method->code_hash);
    write_number(writer, method->calls);
    write_number(writer, method->loops);
    write_number(writer, method->compiled_calls);
    write_number(writer, method->compiled_loops);
    write_number(writer, method->sites.count);
    for (size_t i = 0; i < method->sites.count; i++) {
        write_number(writer, method->sites.items[i].bci);
        write_number(writer, method->sites.items[i].kind);
        write_numbers(writer, &method->sites.items[i].cells);
    }
    write_number(writer, method->traps.count);
    for (size_t i = 0; i < method->traps.count; i++) {
        write_number(writer, method->traps.items[i].bci);
        write_number(writer, method->traps.items[i].count);
        write_text(writer, method->traps.items[i].reason);
    }
}

static bool types_are_valid(const Numbers *cells, size_t class_count) {
    if (cells->count < 2 || cells->count % 2)
        return false;
    for (size_t i = 2; i < cells->count; i += 2)
        if (cells->items[i] >= class_count)
            return false;
    return true;
}

static RecordedMethod read_method(Reader *reader, size_t class_count) {
    RecordedMethod method = {.class_index = (uint32_t)read_index(reader, class_count)};
    method.name = read_text(reader);
    method.descriptor = read_text(reader);
    method.code_hash = read_number(reader);
    method.calls = read_counter(reader);
    method.loops = read_counter(reader);
    method.compiled_calls = read_counter(reader);
    method.compiled_loops = read_counter(reader);
    for (size_t count = read_count(reader); count > 0; count--) {
        RecordedSite site = {.bci = (uint32_t)read_index(reader, UINT16_MAX)};
        site.kind = (RecordedSiteKind)read_index(reader, RECORDED_HANDLER + 1);
        site.cells = read_numbers(reader, (uint64_t)UINT32_MAX + 1);
        if (site.kind == RECORDED_TYPES && !types_are_valid(&site.cells, class_count))
            reader->failed = true;
        VECTOR_PUSH(method.sites, site);
    }
    for (size_t count = read_count(reader); count > 0; count--) {
        RecordedTrap trap = {.bci = (uint32_t)read_index(reader, UINT16_MAX)};
        trap.count = read_counter(reader);
        trap.reason = read_text(reader);
        VECTOR_PUSH(method.traps, trap);
    }
    return method;
}

void recording_encode(Writer *writer, const Recording *recording) {
    Writer body = {0}, frame = {0};
    launch_write(&body, &recording->launch);
    write_number(&body, recording->classes.count);
    for (size_t i = 0; i < recording->classes.count; i++)
        write_class(&body, &recording->classes.items[i]);
    write_number(&body, recording->methods.count);
    for (size_t i = 0; i < recording->methods.count; i++)
        write_method(&body, &recording->methods.items[i]);
    write_number(&body, recording->boot_method_count);
    write_compressed(&frame, body.items, body.count, COMPRESSION_LEVEL);

    write_bytes(writer, magic, sizeof magic);
    write_number(writer, FORMAT_VERSION);
    write_number(writer, frame.count);
    write_bytes(writer, frame.items, frame.count);
    free(body.items);
    free(frame.items);
}

static bool decode_body(Recording *recording, size_t size) {
    Reader reader = {.next = recording->storage, .end = recording->storage + size};
    recording->launch = launch_read(&reader);
    for (size_t count = read_count(&reader), i = 0; i < count; i++) {
        RecordedClass class = read_class(&reader, i);
        VECTOR_PUSH(recording->classes, class);
    }
    for (size_t count = read_count(&reader); count > 0; count--) {
        RecordedMethod method = read_method(&reader, recording->classes.count);
        VECTOR_PUSH(recording->methods, method);
    }
    recording->boot_method_count = (uint32_t)read_index(&reader, recording->methods.count + 1);
    return !reader.failed && reader.next == reader.end;
}

const char *profile_decode(const uint8_t *bytes, size_t size, Profile *profile) {
    static const char damaged[] = "is a damaged profile";
    Reader reader = {.next = bytes, .end = bytes + size};
    do {
        if ((size_t)(reader.end - reader.next) < sizeof magic ||
            memcmp(reader.next, magic, sizeof magic) != 0)
            return reader.next == bytes ? "is not a profile" : damaged;
        reader.next += sizeof magic;
        if (read_number(&reader) > FORMAT_VERSION)
            return "is a profile from a later release of aotc";
        size_t frame_size = read_count(&reader), body_size = 0;
        Recording recording = {.storage = decompress(reader.next, frame_size, &body_size)};
        reader.next += frame_size;
        if (!recording.storage || !decode_body(&recording, body_size)) {
            recording_release(&recording);
            return damaged;
        }
        VECTOR_PUSH(*profile, recording);
    } while (reader.next < reader.end);
    return NULL;
}

void recording_release(Recording *recording) {
    for (size_t i = 0; i < recording->classes.count; i++) {
        free(recording->classes.items[i].proxy_interfaces.items);
        free(recording->classes.items[i].reflective_uses.items);
    }
    for (size_t i = 0; i < recording->methods.count; i++) {
        RecordedMethod *method = &recording->methods.items[i];
        for (size_t site = 0; site < method->sites.count; site++)
            free(method->sites.items[site].cells.items);
        free(method->sites.items);
        free(method->traps.items);
    }
    free(recording->classes.items);
    free(recording->methods.items);
    if (recording->storage)
        free(recording->launch.launch.options.items);
    free(recording->storage);
}

void profile_release(Profile *profile) {
    for (size_t i = 0; i < profile->count; i++)
        recording_release(&profile->items[i]);
    free(profile->items);
}
