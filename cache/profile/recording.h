// What one run of a program did: the classes it loaded, the methods it ran, and their counts. It holds names
// and numbers only, none of the run's data, arguments or environment.
//
// A profile is one or more recordings, one after the other, so merging profiles is joining them. The builder
// adds their counts up. docs/formats.md gives the bytes.
#pragma once

#include "cache/launch.h"

// The numbers of these enumerations are part of the format.
typedef enum RecordedLoader { RECORDED_BOOT, RECORDED_PLATFORM, RECORDED_APPLICATION } RecordedLoader;
enum { RECORDED_LOADER_COUNT = RECORDED_APPLICATION + 1 };

typedef enum RecordedSiteKind {
    RECORDED_BRANCH,
    RECORDED_SWITCH,
    // The count of nulls, that of objects of unnamed classes, then pairs of a class's index and its count.
    RECORDED_TYPES,
    RECORDED_HANDLER,
} RecordedSiteKind;

typedef VECTOR(uint32_t) Numbers;

typedef struct RecordedClass {
    const char *name;
    uint64_t hash; // of the class file; 0 for an array class
    RecordedLoader loader;
    bool is_initialized;
    Numbers proxy_interfaces; // for a proxy class, whose name means nothing: indexes of earlier classes
    Numbers reflective_uses;  // see snapshot_for_each_reflective_use
} RecordedClass;

typedef struct RecordedSite {
    uint32_t bci;
    RecordedSiteKind kind;
    Numbers cells;
} RecordedSite;

typedef struct RecordedTrap {
    uint32_t bci, count;
    const char *reason;
} RecordedTrap;

typedef struct RecordedMethod {
    const char *name, *descriptor;
    uint64_t code_hash; // sites and traps only serve bytecode that is still the same
    uint32_t class_index;
    uint32_t calls, loops;                   // in the interpreter
    uint32_t compiled_calls, compiled_loops; // in code that counts
    VECTOR(RecordedSite) sites;
    VECTOR(RecordedTrap) traps;
} RecordedMethod;

typedef struct Recording {
    SavedLaunch launch;
    VECTOR(RecordedClass) classes;  // in order of loading
    VECTOR(RecordedMethod) methods; // in order of first use
    uint32_t boot_method_count;     // how many of them first ran before the main class was loaded
    uint8_t *storage;               // what the texts point into, if it was decoded
} Recording;

typedef VECTOR(Recording) Profile;

void recording_encode(Writer *writer, const Recording *recording);
void recording_release(Recording *recording);

// Appends the recordings in `bytes`. Returns NULL, or what is wrong with them, to follow the file's name.
const char *profile_decode(const uint8_t *bytes, size_t size, Profile *profile);
void profile_release(Profile *profile);
