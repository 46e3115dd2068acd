// Assembling an image in a fresh virtual machine. It boots the JDK, loads and links what the profile names,
// scrubs the heap, compiles, and writes out the region. No code of the application runs in it.
#pragma once

#include "cache/image/image.h"
#include "compiler/compiler.h"
#include "runtime/jdk/snapshot/snapshot.h"

#include <time.h>

typedef struct DynamicCall {
    Method *method;
    uint32_t bci;
} DynamicCall;

typedef struct Builder {
    const BuildRequest *request;
    const char *output_path; // absolute
    Profile profile;
    Profile background; // the base image's, for the JDK code that an untrained path is likely to need
    ImageHeader header;
    Thread *thread;
    TextList class_path;    // the opened entries
    bool holds_application; // false for a base image, and when a JAR is signed

    MethodList methods;   // to compile, in this order
    VECTOR(bool) is_used; // by method id: whether it is among them
    size_t linked_count;  // how many of them have been linked
    bool loads_classes;   // linking may load classes that training did not
    VECTOR(DynamicCall) unlinked_sites;
    Writer omissions;
    struct timespec start_time;
} Builder;

_Noreturn void builder_assemble(Builder *builder);

// Notes for `aotc inspect` that something is left to run time.
void builder_omit(Builder *builder, const char *kind, const char *name, const char *reason);

// contents.c: loads and links the recording's classes, and adds its methods. The counts of a background
// recording are left out, as they say nothing about this program.
void builder_add_recording(Builder *builder, const Recording *recording, bool is_background);
// Fills the reflection caches that the recording has used.
void builder_prepare_reflection(Builder *builder, const Recording *recording);
bool builder_has_method(const Builder *builder, const Method *method);
void builder_add_method(Builder *builder, Method *method);
// Adds the methods of the classes that the JDK has generated in this process.
void builder_add_generated_methods(Builder *builder);
// Initialises each class for which that runs no code.
void builder_initialize_trivial_classes(Builder *builder);

// likely.c: adds and links the untrained methods that are close to the trained ones.
void builder_add_likely_methods(Builder *builder);

// initializers.c: runs the class initialisers that ran in training and are proved safe.
void builder_initialize_early(Builder *builder);

// linking.c: resolves what instructions refer to, as far as that has no visible effect.
void builder_link(Builder *builder);
// The same for the methods that have been added or generated since.
void builder_link_new_methods(Builder *builder);
// For lambdas whose interfaces have been initialised since.
void builder_retry_sites(Builder *builder);
