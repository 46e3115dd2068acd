#include "cache/image/image.h"

#include "cache/image/conditions.h"
#include "cache/image/packed.h"
#include "runtime/base/files.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

// The kernel maps the neighbours of a faulting page in aligned groups of 64 KB, so parts start at such a
// boundary. It is an odd one: a part that lined up with a huge page would be mapped 2 MB at a time, and a run
// reads far too little of it for that.
enum { FORMAT_VERSION = 1, PART_ALIGNMENT = 64 * 1024, PART_STRIDE = 2 * PART_ALIGNMENT };

static size_t data_start(size_t header_end) {
    return align_up(header_end, PART_ALIGNMENT) | PART_ALIGNMENT;
}

typedef struct Prefix {
    char magic[8];
    uint32_t version, header_size;
    uint64_t header_hash;
} Prefix;

static const Prefix empty_prefix = {{'A', 'O', 'T', 'C', 'I', 'M', 'A', 'G'}, FORMAT_VERSION, 0, 0};

// NOLINTBEGIN(bugprone-reserved-identifier): the linker defines these.
extern const ElfW(Ehdr) __ehdr_start;
extern uint8_t __start_aotc_saved[], __stop_aotc_saved[];
// NOLINTEND(bugprone-reserved-identifier)

static size_t globals_size(void) {
    return (size_t)((uintptr_t)__stop_aotc_saved - (uintptr_t)__start_aotc_saved);
}

// The notes hold the linker's build id, which is a hash of the whole executable.
static uint64_t executable_id(void) {
    uintptr_t base = (uintptr_t)&__ehdr_start;
    const ElfW(Phdr) *segments = (const void *)(base + __ehdr_start.e_phoff);
    uint64_t id = 0;
    for (unsigned i = 0; i < __ehdr_start.e_phnum; i++)
        if (segments[i].p_type == PT_NOTE)
            id += content_hash((const void *)(base + segments[i].p_vaddr), segments[i].p_filesz);
    return id;
}

static void write_extent(Writer *writer, Extent extent) {
    write_number(writer, extent.offset);
    write_number(writer, extent.size);
}

static Extent read_extent(Reader *reader, uint64_t data_size) {
    Extent extent = {.offset = read_index(reader, data_size + 1)};
    extent.size = read_index(reader, data_size - extent.offset + 1);
    return extent;
}

static void write_header(Writer *writer, const ImageHeader *header) {
    launch_write(writer, &header->launch);
    write_text(writer, header->folder);
    write_number(writer, header->data_size);
    write_number(writer, header->data_hash);
    write_extent(writer, header->profile);
    write_number(writer, executable_id());

    conditions_write(writer, &header->conditions);
    write_number(writer, header->class_path_entries.count);
    for (size_t i = 0; i < header->class_path_entries.count; i++)
        write_text(writer, header->class_path_entries.items[i]);
    for (Space space = 0; space < SPACE_COUNT; space++)
        write_extent(writer, header->spaces[space]);
    write_extent(writer, header->omissions);
    write_number(writer, header->main_class);
    write_number(writer, header->main_method);
    for (Statistic i = 0; i < STATISTIC_COUNT; i++)
        write_number(writer, header->statistics[i]);
    write_bytes(writer, __start_aotc_saved, globals_size());
}

static void read_header(Reader *reader, Image *image) {
    ImageHeader *header = &image->header;
    header->launch = launch_read(reader);
    header->folder = read_text(reader);
    header->data_size = read_number(reader);
    header->data_hash = read_number(reader);
    header->profile = read_extent(reader, header->data_size);
    header->executable_id = read_number(reader);
    image->is_ours = header->executable_id == executable_id();
    if (!image->is_ours)
        return;

    header->conditions = conditions_read(reader);
    for (size_t count = read_count(reader); count > 0; count--)
        VECTOR_PUSH(header->class_path_entries, read_text(reader));
    for (Space space = 0; space < SPACE_COUNT; space++)
        header->spaces[space] = read_extent(reader, header->data_size);
    header->omissions = read_extent(reader, header->data_size);
    header->main_class = (uint32_t)read_number(reader);
    header->main_method = (uint32_t)read_number(reader);
    for (Statistic i = 0; i < STATISTIC_COUNT; i++)
        header->statistics[i] = read_number(reader);
    header->globals = reader->next;
    reader->failed |= (size_t)(reader->end - reader->next) != globals_size();
}

static const char *decode(Image *image) {
    static const char truncated[] = "is a truncated image", damaged[] = "is an image with a damaged header";
    const FileView *file = &image->file;
    Prefix prefix = {0};
    ssize_t size = pread(image->descriptor, &prefix, sizeof prefix, 0);
    if (memcmp(prefix.magic, empty_prefix.magic, sizeof prefix.magic) != 0)
        return "is not an image";
    if (size != sizeof prefix || file->size < sizeof prefix)
        return truncated;
    if (prefix.version != FORMAT_VERSION)
        return "is an image from a later release of aotc, or a damaged one";
    if (prefix.header_size > file->size - sizeof prefix)
        return truncated;
    // Touching it through the view would map its neighbours too, up to a whole huge page.
    image->header_bytes = reallocate(NULL, (size_t)prefix.header_size + 1);
    if (pread(image->descriptor, image->header_bytes, prefix.header_size, sizeof prefix) !=
        prefix.header_size)
        return truncated;
    Reader reader = {.next = image->header_bytes, .end = image->header_bytes + prefix.header_size};
    if (content_hash(reader.next, prefix.header_size) != prefix.header_hash)
        return damaged;
    read_header(&reader, image);
    if (reader.failed)
        return damaged;
    image->data_start = data_start(sizeof prefix + prefix.header_size);
    if (file->size < image->data_start || file->size - image->data_start < image->header.data_size)
        return truncated;
    return NULL;
}

static const char *attach(Image *image, int descriptor) {
    image->descriptor = descriptor;
    if (descriptor >= 0 && file_view_of_descriptor(descriptor, &image->file))
        return NULL;
    image->file = (FileView){0};
    return format_text("cannot be read: %s", strerror(errno));
}

Image *image_try_open(const char *path, const char **problem) {
    Image *image = allocate_zeroed(sizeof *image);
    image->path = path;
    *problem = attach(image, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!*problem)
        *problem = decode(image);
    if (*problem && image_is_packed(&image->file)) {
        int unpacked = image_unpack(&image->file);
        file_view_close(&image->file);
        close(image->descriptor);
        *problem = attach(image, unpacked);
        if (unpacked < 0)
            *problem = "is a damaged compressed image";
        if (!*problem)
            *problem = decode(image);
    }
    if (!*problem)
        return image;
    image_close(image);
    return NULL;
}

static void locate(Image *image) {
    AUTO_FREE char *absolute = path_absolute(working_directory(), image->path);
    char *folder = path_parent(absolute);
    if (strcmp(folder, image->header.folder) != 0) {
        // It may only have been named in another way, or through a symbolic link.
        free(folder);
        AUTO_FREE char *real = realpath(absolute, NULL);
        folder = path_parent(real ? real : absolute);
    }
    if (strcmp(folder, image->header.folder) != 0)
        image->moved = (Move){image->header.folder, folder};
    else
        free(folder);
    image->launch = launch_locate(&image->header.launch, image_move(image));
}

Image *image_open(const char *path) {
    const char *problem;
    Image *image = image_try_open(path, &problem);
    if (!image)
        fail("%s %s", path, problem);
    locate(image);
    return image;
}

static Image *open_beside_executable(const char *suffix, const char *name) {
    AUTO_FREE char *path = format_text("%s%s", executable_path(), suffix);
    const char *problem;
    Image *image = image_try_open(path, &problem);
    if (image)
        image->path = name;
    return image;
}

Image *image_open_base(void) {
    return open_beside_executable(BASE_IMAGE_SUFFIX, "the base image");
}

Image *image_open_core(void) {
    return open_beside_executable(".core.aot", "the core image");
}

void image_close(Image *image) {
    file_view_close(&image->file);
    if (image->descriptor >= 0)
        close(image->descriptor);
    free(image->header.launch.launch.options.items);
    free(image->header.class_path_entries.items);
    free(image->header.conditions.properties.items);
    free(image->header.conditions.dependencies.items);
    free(image->header_bytes);
    free(image);
}

const Launch *image_launch(const Image *image) {
    return &image->launch;
}

bool image_data_is_intact(const Image *image) {
    return content_hash(image->file.bytes + image->data_start, image->header.data_size) ==
           image->header.data_hash;
}

const char *image_read_profile(const Image *image, Profile *profile) {
    Extent extent = image->header.profile;
    return profile_decode(image->file.bytes + image->data_start + extent.offset, extent.size, profile);
}

static FileView view_profile(const char *path) {
    FileView file;
    if (!file_view_open(path, &file))
        fail("cannot read the profile %s: %s", path, strerror(errno));
    return file;
}

static bool is_image(const FileView *file) {
    size_t size = sizeof empty_prefix.magic;
    return image_is_packed(file) ||
           (file->size >= size && memcmp(file->bytes, empty_prefix.magic, size) == 0);
}

void profile_read_file(const char *path, Profile *profile) {
    FileView file = view_profile(path);
    const char *problem;
    if (is_image(&file)) {
        Image *image = image_try_open(path, &problem);
        if (image) {
            problem = image_read_profile(image, profile);
            image_close(image);
        }
    } else {
        problem = profile_decode(file.bytes, file.size, profile);
    }
    if (problem)
        fail("%s %s", path, problem);
    file_view_close(&file);
}

const Launch *profile_launch(const char *path) {
    static Profile profile;
    static Launch launch;
    FileView file = view_profile(path);
    bool has_header = is_image(&file);
    file_view_close(&file);
    if (has_header)
        return image_launch(image_open(path));
    size_t first = profile.count;
    profile_read_file(path, &profile);
    launch = launch_locate(&profile.items[first].launch, NULL);
    return &launch;
}

void image_map(const Image *image) {
    for (Space space = 0; space < SPACE_COUNT; space++) {
        Extent extent = image->header.spaces[space];
        int protection = space == SPACE_IMAGE_CODE ? PROT_READ | PROT_EXEC : PROT_READ | PROT_WRITE;
        if (extent.size && mmap(space_start(space), extent.size, protection, MAP_PRIVATE | MAP_FIXED,
                                image->descriptor, (off_t)(image->data_start + extent.offset)) == MAP_FAILED)
            fail("cannot map %s: %s", image->path, strerror(errno));
    }
    memcpy(__start_aotc_saved, image->header.globals, globals_size());
}

static void add_piece(FilePieces *file, size_t *size, const void *bytes, size_t length) {
    VECTOR_PUSH(*file, (FileView){bytes, length});
    *size += length;
}

static uint64_t hash_pieces(const FileView *pieces, size_t count) {
    XXH3_state_t *state = XXH3_createState();
    CHECK(state && XXH3_64bits_reset(state) == XXH_OK);
    for (size_t i = 0; i < count; i++)
        XXH3_64bits_update(state, pieces[i].bytes, pieces[i].size);
    uint64_t hash = XXH3_64bits_digest(state);
    XXH3_freeState(state);
    return hash;
}

static FileView encode_header(const ImageHeader *header) {
    Writer head = {0};
    write_header(&head, header);
    Prefix prefix = empty_prefix;
    prefix.header_size = (uint32_t)head.count;
    prefix.header_hash = content_hash(head.items, head.count);
    size_t size = data_start(sizeof prefix + head.count);
    uint8_t *bytes = memcpy(allocate_zeroed(size), &prefix, sizeof prefix);
    memcpy(bytes + sizeof prefix, head.items, head.count);
    free(head.items);
    return (FileView){bytes, size};
}

FilePieces image_encode(ImageHeader *header, const Profile *profile, const Writer *omissions) {
    static uint8_t zeros[PART_STRIDE];
    FilePieces file = {0};
    size_t size = 0;
    add_piece(&file, &size, NULL, 0); // for the header, which holds the hash of the rest
    for (Space space = 0; space < SPACE_COUNT; space++) {
        if (!space_is_saved(space))
            continue;
        header->spaces[space] = (Extent){size, space_used(space)};
        add_piece(&file, &size, space_start(space), space_used(space));
        add_piece(&file, &size, zeros, align_up(size, PART_STRIDE) - size);
    }
    Writer rest = {0};
    for (size_t i = 0; i < profile->count; i++)
        recording_encode(&rest, &profile->items[i]);
    header->profile = (Extent){size, rest.count};
    write_compressed(&rest, omissions->items, omissions->count, 1);
    header->omissions = (Extent){size + header->profile.size, rest.count - header->profile.size};
    add_piece(&file, &size, rest.items, rest.count);
    header->data_size = size;
    header->data_hash = hash_pieces(file.items + 1, file.count - 1);
    file.items[0] = encode_header(header);
    return file;
}
