// Saving the class library's state in an image, and making it this process's own again.
//
// The rule is that a program cannot tell that it started from an image. So whatever the library has captured
// from its surroundings gets one of three treatments:
//
//   refreshed  rewritten at every start, and never folded into code: properties, streams, the default locale
//   dropped    closed or put back to uninitialised before saving, and made again on first use: readers, seeds
//   keyed      the image only serves runs that agree with it: the properties that were read while building
//
// The builder calls these in the order below, with no other thread running Java code. A failure there ends
// the process with a message.
#pragma once

#include "runtime/classes/loader.h"
#include "runtime/threads/thread.h"

typedef VECTOR(Class *) ClassList;
typedef VECTOR(Method *) MethodList;
typedef VECTOR(char *) TextList;

// Before the VM starts: takes the builder's own surroundings out of the process and of vm_options.
void snapshot_isolate(void);
// Set by that. The clocks then stand still, so that the same inputs give the same image.
extern bool snapshot_is_being_built;
// Before boot_jdk: from now on, notes the key of each property that is read.
void snapshot_watch_properties(Thread *thread);

typedef struct OpenedClassPath {
    TextList entries; // canonical, with those that manifests add, whether or not they exist
    bool has_signed_jar;
} OpenedClassPath;

OpenedClassPath snapshot_open_class_path(Thread *thread);

// Defines the proxy class for these interfaces. Returns NULL, with nothing pending, if it cannot.
Class *snapshot_define_proxy(Thread *thread, Loader *loader, Class *const *interfaces, size_t count);
// Whether linking this InvokeDynamic or Dynamic constant runs only code of the JDK that has no visible
// effect. It may load classes.
bool snapshot_can_link(Thread *thread, Class *class, unsigned index);

// Builds what is slow to build and follows from the JDK's own files. `class_path` holds the opened entries,
// or is NULL if the image is for any application. Returns the files that the result depends on.
TextList snapshot_warm_up(Thread *thread, const TextList *class_path);
// Fills one of the class's reflection caches, or prepares calls through one of its members. A use that no
// longer makes sense is harmless.
void snapshot_prepare_reflective_use(Thread *thread, Class *class, uint32_t use);

// Runs what snapshot_refresh will, and returns the methods that took part.
MethodList snapshot_rehearse(Thread *thread);
// Drops all that must not be saved. No Java code may run afterwards.
void snapshot_scrub(Thread *thread, bool keeps_class_path);
// After heap_move_to_image: ends the process if the heap holds a descriptor, native address, thread or seed.
void snapshot_verify(void);

// Whether the value that a final or @Stable field has now is the one that every run will see.
bool snapshot_may_fold(const Field *field);
// Whether scrubbing puts the class back to uninitialised.
bool snapshot_drops_class(const Class *class);
// Whether an instance of the class may be one that snapshot_verify refuses.
bool snapshot_refuses_instances(const Class *class);
// Whether each start runs the initialiser of this initialised class again.
bool snapshot_runs_again(const Class *class);
// The keys that a run must give the same -D values as the builder had, or leave unset as it did.
TextList snapshot_keyed_properties(void);
// Whether a class outside the boot loader has already asked whether its assertions are on.
bool snapshot_depends_on_user_assertions(void);

typedef struct Refresh {
    bool class_path_changed;
    // NULL, or for each of the OpenedClassPath's entries the place where it is now.
    char *const *moved_entries;
    // Instead of those: the class path, all JARs, has moved from one canonical folder to another, and neither
    // name needs escaping in a URL. The JARs then stay indexed. NULL otherwise.
    const char *old_folder, *new_folder;
} Refresh;

// At a start from an image, after java_thread_rebind_main.
void snapshot_refresh(Thread *thread, const Refresh *refresh);

// What an image can hold. These work at any time after boot_jdk, and never collect; free the lists' items.
Loader *snapshot_platform_loader(void);
Loader *snapshot_application_loader(void);
ClassList snapshot_classes(void);       // of the three built-in loaders, in order of id
MethodList snapshot_used_methods(void); // theirs, in order of first use
// Whether it is among those that resolve modules and spin classes, which an image spares most runs.
bool snapshot_replaces_class(const Class *class);
// Whether the text is in the class file of a loaded class that is not the JDK's own.
bool snapshot_application_names(const char *text);
bool snapshot_is_proxy(const Class *class);
void snapshot_for_each_reflective_use(const Class *class, void (*visit)(uint32_t use, void *context),
                                      void *context);
