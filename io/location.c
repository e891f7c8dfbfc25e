#include "io/location.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>

#include "io/report.h"

enum {
    V4L2_MAJOR = 81,
    SHORTEST_KEY = 4, /* anything shorter is a flag's value, and would mask ordinary words */
};

static size_t scheme_length(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+");
    return av_strstart(name + length, "://", nullptr) ? length : 0;
}

static bool is_image_pattern(const char *name)
{
    const AVOutputFormat *format = av_guess_format(nullptr, name, nullptr);
    return av_filename_number_test(av_basename(name)) && format && !strcmp(format->name, "image2");
}

static enum location_kind classify(const char *name, bool is_output)
{
    struct stat file;
    if (!strcmp(name, "-"))
        return LOCATION_STDIO;
    bool exists = stat(name, &file) == 0;
    if (exists && (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
        return LOCATION_FILE;
    if (av_strstart(name, "/dev/video", nullptr) || (!is_output && !strcmp(name, "camera")))
        return LOCATION_CAMERA;
    if (exists)
        return S_ISCHR(file.st_mode) && major(file.st_rdev) == V4L2_MAJOR ? LOCATION_CAMERA
                                                                          : LOCATION_SPECIAL;
    if (scheme_length(name))
        return LOCATION_NETWORK;
    return is_image_pattern(name) ? LOCATION_PATTERN : LOCATION_FILE;
}

/* A stream key may be any part of the path or the query, so none of them is shown. */
static void hide_secrets(struct location *location)
{
    const char *url = location->name;
    int prefix = (int)(scheme_length(url) + strlen("://"));
    const char *host = url + prefix;

    /* The last "@", since people paste passwords that hold "@", "/" or "?" unescaped. */
    const char *at = strrchr(host, '@');
    const char *colon = at ? memchr(host, ':', at - host) : nullptr;
    if (at && (colon || host + strcspn(host, "/?#") > at)) {
        const char *password = colon ? colon + 1 : host;
        report_add_secret(password, at - password);
        host = at + 1;
    }

    int host_length = (int)strcspn(host, "/?# ");
    snprintf(location->label, sizeof location->label, "%.*s%.*s", prefix, url, host_length, host);
    for (const char *part = host + host_length; *part;) {
        size_t length = strcspn(++part, "/?#&;= ");
        if (length >= SHORTEST_KEY && part[length] != '=')
            report_add_secret(part, length);
        part += length;
    }
}

void location_parse(struct location *location, const char *name, bool is_output)
{
    av_strstart(name, "file://", &name);
    location->name = name;
    location->kind = classify(name, is_output);
    if (location->kind == LOCATION_STDIO)
        name = is_output ? "standard output" : "standard input";
    av_strlcpy(location->label, name, sizeof location->label);
    if (location->kind == LOCATION_NETWORK)
        hide_secrets(location);
}

char *location_url(const struct location *location, bool is_output)
{
    switch (location->kind) {
    case LOCATION_STDIO:
        return av_strdup(is_output ? "pipe:1" : "pipe:0");
    case LOCATION_CAMERA:
    case LOCATION_NETWORK:
        return av_strdup(location->name);
    default:
        return av_asprintf("file:%s", location->name);
    }
}

int open_path(AVIOContext **file, const char *path)
{
    char *url = av_asprintf("file:%s", path);
    int err = url ? avio_open(file, url, AVIO_FLAG_READ) : AVERROR(ENOMEM);
    av_free(url);
    return err;
}

bool location_has_scheme(const struct location *location, const char *schemes)
{
    char scheme[16];
    av_strlcpy(scheme, location->name, FFMIN(sizeof scheme, scheme_length(location->name) + 1));
    return location->kind == LOCATION_NETWORK && av_match_name(scheme, schemes);
}

bool location_numbered(const struct location *pattern, int number, char path[PATH_MAX])
{
    /* A percent sign in a folder's name is not part of the pattern. */
    const char *base = av_basename(pattern->name);
    int folder = snprintf(path, PATH_MAX, "%.*s", (int)(base - pattern->name), pattern->name);
    return folder < PATH_MAX &&
           av_get_frame_filename(path + folder, PATH_MAX - folder, base, number) == 0;
}

/* ---- The files behind a name ---- */

struct file_id {
    dev_t device;
    ino_t inode;
};

struct file_set {
    struct file_id *ids;
    int count;
    int lowest_number; /* of images */
};

static void add_file(struct file_set *set, const struct stat *file)
{
    const struct file_id id = { file->st_dev, file->st_ino };
    av_dynarray2_add((void **)&set->ids, &set->count, sizeof id, (const uint8_t *)&id);
}

static void add_images(struct file_set *set, const struct location *pattern)
{
    char path[PATH_MAX];
    const char *base = av_basename(pattern->name);
    snprintf(path, sizeof path, "%.*s.", (int)(base - pattern->name), pattern->name);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    size_t prefix = strcspn(base, "%");
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat file;
        if (strncmp(entry->d_name, base, prefix) != 0)
            continue;
        int number = (int)strtol(entry->d_name + prefix, nullptr, 10);
        if (number >= 0 && location_numbered(pattern, number, path) &&
            !strcmp(av_basename(path), entry->d_name) && stat(path, &file) == 0) {
            add_file(set, &file);
            set->lowest_number = FFMIN(set->lowest_number, number);
        }
    }
    closedir(folder);
}

/* `descriptor` stands for "-". */
static struct file_set existing_files(const struct location *location, int descriptor)
{
    struct file_set set = { .lowest_number = INT_MAX };
    struct stat file;
    if (location->kind == LOCATION_PATTERN)
        add_images(&set, location);
    else if (location->kind == LOCATION_STDIO
                 ? fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)
                 : stat(location->name, &file) == 0)
        add_file(&set, &file);
    return set;
}

int location_first_image(const struct location *pattern)
{
    struct file_set images = { .lowest_number = INT_MAX };
    add_images(&images, pattern);
    av_free(images.ids);
    return images.count ? images.lowest_number : -1;
}

static int compare_ids(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct file_id));
}

bool location_overwrites(const struct location *output, const struct location *input)
{
    struct file_set written = existing_files(output, STDOUT_FILENO);
    struct file_set read = existing_files(input, STDIN_FILENO);
    bool shared = false;
    if (read.count) {
        qsort(read.ids, read.count, sizeof *read.ids, compare_ids);
        for (int i = 0; i < written.count && !shared; i++)
            shared = bsearch(&written.ids[i], read.ids, read.count, sizeof *read.ids, compare_ids);
    }
    av_free(written.ids);
    av_free(read.ids);
    return shared;
}
