// What the files of this folder share.
#pragma once

#include "runtime/jdk/snapshot/by_name.h"

// Part of the value of each property that stands in for the builder's surroundings. A string that holds it
// after scrubbing shows that something has captured one.
#define PLACEHOLDER "aotc-placeholder"

// properties.c
void properties_note_edits(Thread *thread);
void properties_scrub(Thread *thread);
void properties_refresh(Thread *thread);
bool properties_hold(const Field *field);
// A system property, or null.
Ref properties_get(Thread *thread, const char *key);

// platform.c
void platform_save(Thread *thread);

// class_path.c
void class_path_scrub(Thread *thread, bool keeps_jars);
void class_path_refresh(Thread *thread, const Refresh *refresh);
bool class_path_holds(const Field *field);

// jars.c
void jars_keep(Thread *thread, Ref jar_file);
bool jars_need_cleanable(Ref cleanable);
// Returns false if one cannot be opened. Then, and when they are not wanted, call jars_abandon.
bool jars_reopen(Thread *thread, const Refresh *refresh);
void jars_abandon(Thread *thread);

// refresh.c
void refreshed_fields_scrub(void);

// scrub.c
void class_forget_initialization(Thread *thread, Class *class);
