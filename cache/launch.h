// A Launch as files keep it, and how its paths are found again from another folder or another machine.
#pragma once

#include "cache/cache.h"
#include "cache/encoding.h"

typedef struct SavedLaunch {
    Launch launch;
    const char *directory; // what its relative paths start from
} SavedLaunch;

void launch_write(Writer *writer, const SavedLaunch *saved);
SavedLaunch launch_read(Reader *reader);

// The folder that an image was written to, and the one it is in now.
typedef struct Move {
    const char *from, *to;
} Move;

// Where the file at an absolute path is now: at the same place relative to the image if it is there, and
// otherwise where it was. `move` may be NULL. The caller frees the result.
char *path_after_move(const Move *move, const char *path);
char *path_list_after_move(const Move *move, const char *list);

// The launch for this process. Its paths stay as they were typed if they still mean the same.
Launch launch_locate(const SavedLaunch *saved, const Move *move);
