#include "io/output/output_file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <libavutil/avstring.h>
#include <libavutil/dict.h>
#include <libavutil/mem.h>

#include "io/input/network.h"
#include "io/report.h"

enum {
    MAX_LINKS = 40,
    LONGEST_STEM = NAME_MAX - 40, /* leaves room for the suffix */
    LONGEST_EXTENSION = 16,
};

int output_file_failure(const struct location *location, int err)
{
    if (err == AVERROR_EXIT || err == AVERROR(EINTR))
        return AVERROR_EXIT;
    return fail(err, "cannot write %s: %s", location->label, report_reason(err));
}

/* Unlike realpath(), this follows a link to a file that does not exist yet. */
static int follow_links(char path[PATH_MAX], const char *name)
{
    if (av_strlcpy(path, name, PATH_MAX) >= PATH_MAX)
        return AVERROR(ENAMETOOLONG);
    for (int links = 0; links < MAX_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0)
            return 0;
        target[length] = '\0';
        size_t folder = target[0] == '/' ? 0 : av_basename(path) - path;
        if (av_strlcpy(path + folder, target, PATH_MAX - folder) >= PATH_MAX - folder)
            return AVERROR(ENAMETOOLONG);
    }
    return AVERROR(ELOOP);
}

static int refuse_existing(const struct output_file_params *params)
{
    return fail(AVERROR(EEXIST), "%s exists; add -y to replace it", params->location->label);
}

int output_file_check(const struct output_file_params *params)
{
    const struct location *location = params->location;
    struct stat existing;
    if (location->kind == LOCATION_PATTERN && !params->overwrite &&
        location_first_image(location) >= 0)
        return refuse_existing(params);
    if (location->kind != LOCATION_FILE)
        return 0;
    if (stat(location->name, &existing) < 0)
        return errno == ENOENT ? 0 : output_file_failure(location, AVERROR(errno));
    if (S_ISDIR(existing.st_mode))
        return fail(AVERROR(EISDIR), "%s is a folder; give -o the name of a file", location->label);
    if (!params->overwrite)
        return refuse_existing(params);
    return access(location->name, W_OK) < 0 ? output_file_failure(location, AVERROR(errno)) : 0;
}

/* A partial file from an earlier run is someone's data too, so this takes the next free name. */
static int create_partial(struct output_file *file)
{
    const char *base = av_basename(file->path);
    const char *extension = strrchr(base, '.');
    if (!extension || strlen(extension) > LONGEST_EXTENSION)
        extension = base + strlen(base);
    int stem = (int)(base - file->path + FFMIN(extension - base, LONGEST_STEM));

    /* A private file's replacement is private from the start. */
    struct stat existing;
    bool replaces = stat(file->path, &existing) == 0;
    for (int attempt = 1;; attempt++) {
        char number[16] = "";
        if (attempt > 1)
            snprintf(number, sizeof number, "-%d", attempt);
        if (snprintf(file->partial, PATH_MAX, "%.*s.partial%s%s", stem, file->path, number,
                     extension) >= PATH_MAX)
            return AVERROR(ENAMETOOLONG);
        int descriptor = open(file->partial, O_WRONLY | O_CREAT | O_EXCL, replaces ? 0600 : 0666);
        if (descriptor >= 0)
            return close(descriptor) < 0 ? AVERROR(errno) : 0;
        if (errno != EEXIST)
            return AVERROR(errno);
    }
}

bool is_partial_name(const char *path)
{
    return !fnmatch("*.partial?(-+([0-9]))?(.*([!.]))", av_basename(path), FNM_EXTMATCH);
}

int output_file_open(struct output_file *file, const struct output_file_params *params)
{
    const struct location *location = params->location;
    bool staged = location->kind == LOCATION_FILE && !params->in_place;
    file->params = *params;
    int err = output_file_check(params);
    if (err >= 0 && staged)
        err = follow_links(file->path, location->name);
    if (err >= 0 && staged)
        err = create_partial(file);
    if (err < 0 || !staged)
        file->partial[0] = '\0';
    if (err < 0)
        return output_file_failure(location, err);

    char *url = staged ? av_asprintf("file:%s", file->partial) : location_url(location, true);
    AVDictionary *options = nullptr;
    network_require_verification(&options, nullptr);
    if (location->kind == LOCATION_NETWORK)
        av_dict_set_int(&options, "rw_timeout", REMOTE_TIMEOUT, 0);
    if (location_has_scheme(location, "udp,srt"))
        av_dict_set(&options, "pkt_size", "1316", 0); /* seven transport stream packets */
    report_forget_log();
    err = url ? avio_open2(&file->io, url, AVIO_FLAG_WRITE, &params->interrupt, &options)
              : AVERROR(ENOMEM);
    av_dict_free(&options);
    av_free(url);
    if (err < 0 && staged)
        unlink(file->partial);
    return err < 0 ? output_file_failure(location, err) : 0;
}

/* The new data must be on the disk before the old data loses its name. */
static int prepare_to_replace(const struct output_file *file, const struct stat *existing)
{
    int descriptor = open(file->partial, O_WRONLY);
    if (descriptor < 0)
        return AVERROR(errno);
    /* Only root may give a file away, and some file systems have no modes. */
    bool same_group = fchown(descriptor, existing->st_uid, existing->st_gid) == 0 ||
                      fchown(descriptor, -1, existing->st_gid) == 0;
    fchmod(descriptor, existing->st_mode & (same_group ? 0777 : 0707));
    int err = fsync(descriptor) < 0 ? AVERROR(errno) : 0;
    close(descriptor);
    return err;
}

static int publish(const struct output_file *file)
{
    struct stat existing;
    int err = 0;
    if (stat(file->path, &existing) == 0) {
        if (!file->params.overwrite)
            return fail(AVERROR(EEXIST), "%s appeared meanwhile, so the result is in %s",
                        file->params.location->label, file->partial);
        err = prepare_to_replace(file, &existing);
    }
    if (err >= 0 && rename(file->partial, file->path) < 0)
        err = AVERROR(errno);
    if (err < 0)
        return fail(err, "cannot write %s (%s), so the result is in %s",
                    file->params.location->label, av_err2str(err), file->partial);
    return 0;
}

int output_file_close(struct output_file *file, enum outcome outcome)
{
    if (!file->io)
        return 0;
    avio_flush(file->io);
    int write_error = file->io->error;
    int close_error = avio_closep(&file->io);
    int err = write_error < 0 ? write_error : close_error;
    if (err < 0)
        output_file_failure(file->params.location, err);
    if (!file->partial[0])
        return err;

    if (err < 0 || outcome == OUTCOME_FAILED)
        unlink(file->partial);
    else if (outcome == OUTCOME_INTERRUPTED)
        alert("interrupted; what was done so far is in %s", file->partial);
    else
        err = publish(file);
    return err;
}
