// Images compressed for shipping. A run unpacks one once, into the user's cache folder.
#pragma once

#include "cache/encoding.h"
#include "cache/files.h"

Writer image_pack(const Writer *image);
bool image_is_packed(const FileView *file);
// A descriptor of the unpacked image, or -1 if the file is damaged.
int image_unpack(const FileView *file);

// aotc's folder in the user's cache, made if need be, or NULL. The caller frees it.
char *user_cache_folder(void);
