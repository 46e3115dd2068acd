// `aotc inspect`: what an image holds, and whether it is still of use.
#include "cache/image/image.h"

#include "runtime/base/json.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Both forms are a flat list of named values, in which a name may have a list of texts.
typedef struct Report {
    bool as_json, has_item;
} Report;

static void print_text(const Report *report, const char *text) {
    if (report->as_json)
        json_write_string(stdout, text);
    else
        fputs(text, stdout);
}

static void begin_item(Report *report, const char *name) {
    if (report->as_json)
        printf("%s\n  \"%s\": ", report->has_item ? "," : "{", name);
    else
        printf("%s%-34s", report->has_item ? "\n" : "", name);
    report->has_item = true;
}

static void report_text(Report *report, const char *name, const char *text) {
    if (!text)
        return;
    begin_item(report, name);
    print_text(report, text);
}

static void report_number(Report *report, const char *name, uint64_t number) {
    begin_item(report, name);
    printf("%" PRIu64, number);
}

static void report_list(Report *report, const char *name, const char *const *texts, size_t count,
                        bool as_lines) {
    begin_item(report, name);
    fputs(report->as_json ? "[" : "", stdout);
    for (size_t i = 0; i < count; i++) {
        if (report->as_json)
            fputs(i == 0 ? "" : as_lines ? ",\n    " : ", ", stdout);
        else
            fputs(as_lines ? "\n    " : i == 0 ? "" : " ", stdout);
        print_text(report, texts[i]);
    }
    fputs(report->as_json ? "]" : "", stdout);
}

static void report_contents(Report *report, const ImageHeader *header) {
    static const char *const labels[] = {
#define X(name, label) label,
        IMAGE_STATISTICS(X)
#undef X
    };
    static const char *const space_names[] = {
#define X(name, start, size, saved) #name "_bytes",
        REGION_SPACES(X)
#undef X
    };
    report_text(report, "jdk", header->conditions.java_home);
    for (Statistic i = 0; i < STATISTIC_COUNT; i++)
        report_number(report, labels[i], header->statistics[i]);
    for (Space space = 0; space < SPACE_COUNT; space++) {
        AUTO_FREE char *name = format_text("%s", space_names[space]);
        for (char *letter = name; *letter; letter++)
            *letter = (char)tolower(*letter);
        if (space_is_saved(space))
            report_number(report, name, header->spaces[space].size);
    }
    report_number(report, "files_checked_at_start", header->conditions.dependencies.count);
    VECTOR(const char *) keys = {0};
    for (size_t i = 0; i < header->conditions.properties.count; i++)
        VECTOR_PUSH(keys, header->conditions.properties.items[i].key);
    report_list(report, "fixed_properties", keys.items, keys.count, false);
    free(keys.items);
}

static void report_omissions(Report *report, const Image *image) {
    Extent extent = image->header.omissions;
    size_t size = 0;
    AUTO_FREE uint8_t *bytes =
        decompress(image->file.bytes + image->data_start + extent.offset, extent.size, &size);
    CHECK(bytes); // the data's hash has been checked
    VECTOR(const char *) lines = {0};
    for (Reader reader = {.next = bytes, .end = bytes + size}; reader.next < reader.end;)
        VECTOR_PUSH(lines, read_text(&reader));
    report_list(report, "left_to_run_time", lines.items, lines.count, true);
    free(lines.items);
}

void image_inspect(Image *image, bool as_json) {
    Profile profile = {0};
    if (!image_data_is_intact(image) || image_read_profile(image, &profile))
        fail("%s is a damaged image", image->path);
    const ImageHeader *header = &image->header;
    AUTO_FREE char *change = image->is_ours
                                 ? dependencies_check(&header->conditions.dependencies, image_move(image))
                                 : format_text("another build of aotc made it");
    Report report = {.as_json = as_json};
    report_text(&report, "image", image->path);
    report_text(&report, "status", change ? "stale" : "current");
    report_text(&report, "reason", change);
    report_text(&report, "launches", image->launch.target);
    report_text(&report, "class_path", image->launch.class_path);
    report_text(&report, "module_path", image->launch.module_path);
    report_list(&report, "options", image->launch.options.items, image->launch.options.count, false);
    report_number(&report, "bytes", image->file.size);
    report_number(&report, "recordings", profile.count);
    if (image->is_ours) {
        report_contents(&report, header);
        report_omissions(&report, image);
    }
    puts(as_json ? "\n}" : "");
    profile_release(&profile);
}
