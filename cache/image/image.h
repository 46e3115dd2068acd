// The image file: a header, then the used part of each saved space of the region, then the profile.
//
// A start maps each space privately at the address where it was built and copies the saved globals back.
// Nothing is parsed or relocated, so those parts only serve the executable that wrote them. The header's
// first part, with the launch and the profile, is the same in every release. docs/formats.md gives the bytes.
#pragma once

#include "cache/files.h"
#include "cache/image/dependencies.h"
#include "cache/profile/recording.h"
#include "runtime/memory/region.h"

// Counted from the start of the data, which follows the header.
typedef struct Extent {
    uint64_t offset, size;
} Extent;

//  name, label
#define IMAGE_STATISTICS(X) \
    X(CLASSES, "classes") \
    X(INITIALIZED_CLASSES, "initialized_classes") \
    X(GENERATED_CLASSES, "generated_classes") \
    X(MISSING_CLASSES, "recorded_classes_not_found") \
    X(CHANGED_CLASSES, "classes_changed_since_recording") \
    X(LINKED_SITES, "linked_call_sites") \
    X(UNLINKED_SITES, "call_sites_left_to_run_time") \
    X(COMPILED_METHODS, "compiled_methods") \
    X(OPTIMIZED_METHODS, "methods_chosen_for_tier_4") \
    X(REFUSED_METHODS, "methods_not_compiled")

typedef enum Statistic {
#define X(name, label) STATISTIC_##name,
    IMAGE_STATISTICS(X)
#undef X
        STATISTIC_COUNT
} Statistic;

// What a run must agree with for the saved parts to serve it.
typedef struct Conditions {
    const char *java_home;
    const char *class_path;      // absolute; NULL if the image holds no class from it
    const char *settings;        // the assertion rules and the like, as one text
    VECTOR(Property) properties; // a NULL value must be unset
    Dependencies dependencies;
    bool depends_on_user_assertions, user_assertions;
    bool is_unbooted; // a core image: no Java code has run, so only the JDK's own files matter
    bool is_bundled;  // the JDK moves with the image
} Conditions;

typedef struct ImageHeader {
    SavedLaunch launch;
    const char *folder; // where it was written
    uint64_t data_size, data_hash;
    Extent profile;
    uint64_t executable_id;

    // The rest is only read by that executable.
    Conditions conditions;
    VECTOR(const char *) class_path_entries; // see OpenedClassPath
    Extent spaces[SPACE_COUNT];
    Extent omissions; // a Zstandard frame of texts, each of which says what the image lacks and why
    uint32_t main_class, main_method; // region offsets, or 0 if the launcher must find them
    uint64_t statistics[STATISTIC_COUNT];
    const uint8_t *globals;
} ImageHeader;

struct Image {
    const char *path;
    int descriptor;
    FileView file;
    uint8_t *header_bytes; // which the header's texts point into
    size_t data_start;
    ImageHeader header;
    bool is_ours; // this executable wrote it, so all of the header has been read
    Move moved;   // `from` is NULL if it is where it was written
    Launch launch;
};

// Returns NULL, and what is wrong with the file in words that follow its name, if it is no usable image.
Image *image_try_open(const char *path, const char **problem);
// NULL if there is none. Its path is the executable's, with this suffix.
#define BASE_IMAGE_SUFFIX ".base.aot"
Image *image_open_base(void);
Image *image_open_core(void);
void image_close(Image *image);

static inline const Move *image_move(const Image *image) {
    return image->moved.from ? &image->moved : NULL;
}

bool image_data_is_intact(const Image *image);
// Appends the image's recordings. Returns NULL or a problem, as profile_decode does.
const char *image_read_profile(const Image *image, Profile *profile);
// Reads a profile or an image, or ends the process.
void profile_read_file(const char *path, Profile *profile);

// Over the reserved region. The image must be ours.
void image_map(const Image *image);
// The file for this process's region and globals. Fills in the rest of the header. The pieces point into the
// region, and last until the process ends.
FilePieces image_encode(ImageHeader *header, const Profile *profile, const Writer *omissions);
