#include "cli/fingerprint.h"

#include <sys/stat.h>

#include <libavutil/avstring.h>
#include <libavutil/intfloat.h>

#include "core/filter.h"

enum {
    SOURCE_SAMPLE_BYTES = 16 << 20
};

static int digest_version(struct AVSHA *digest, [[maybe_unused]] struct job *job)
{
    digest_text(digest, HALO_VERSION);
    return 0;
}

static int digest_images(struct AVSHA *digest, const struct location *pattern)
{
    char path[PATH_MAX];
    struct stat file;
    for (int number = location_first_image(pattern);
         location_numbered(pattern, number, path) && stat(path, &file) == 0; number++)
        digest_number(digest, file.st_size);
    return 0;
}

/* A playlist's own bytes say little about its media. */
static int digest_first_picture(struct AVSHA *digest, struct demuxer *demuxer, int track)
{
    AVPacket *packet = av_packet_alloc();
    if (!packet)
        return AVERROR(ENOMEM);
    int err;
    while ((err = demuxer_read(demuxer, packet)) >= 0 && packet->stream_index != track)
        av_packet_unref(packet);
    digest_bytes(digest, packet->data, packet->size);
    av_packet_free(&packet);
    return err == AVERROR_EOF || err == AVERROR_INVALIDDATA ? 0 : err;
}

static int digest_source(struct AVSHA *digest, struct job *job)
{
    const AVStream *track = job->catalog->streams[job->main_track];
    digest_number(digest, track->codecpar->width);
    digest_number(digest, track->codecpar->height);
    digest_number(digest, track->codecpar->format);
    digest_number(digest, track_period(track));

    struct demuxer demuxer;
    int err = demuxer_open(&demuxer, &job->input_params);
    if (err >= 0)
        err = digest_first_picture(digest, &demuxer, job->main_track);
    if (err >= 0)
        err = job->input.kind == LOCATION_PATTERN
                  ? digest_images(digest, &job->input)
                  : digest_file(digest, demuxer.context->pb, SOURCE_SAMPLE_BYTES);
    demuxer_close(&demuxer);
    return err < 0 ? fail(err, "cannot read %s: %s", job->input.label, report_reason(err)) : 0;
}

static int digest_option(struct AVSHA *digest, const void *object, const AVOption *option)
{
    const void *field = (const char *)object + option->offset;
    if (option->type == AV_OPT_TYPE_DOUBLE) {
        double value = *(const double *)field;
        digest_number(digest, isnan(value) ? -1 : (int64_t)av_double2int(value));
    } else if (option->type != AV_OPT_TYPE_STRING) {
        digest_number(digest, *(const int *)field);
    } else {
        const char *text = *(char *const *)field;
        bool names_file = text && av_match_name(option->name, "file,mask");
        int err = names_file ? digest_path(digest, text, INT64_MAX) : 0;
        if (err < 0)
            return fail(err, "cannot read %s: %s", text, av_err2str(err));
        digest_text(digest, names_file ? option->name : text);
    }
    return 0;
}

static int digest_options(struct AVSHA *digest, const void *object)
{
    int err = 0;
    for (const AVOption *option = nullptr; err >= 0 && (option = av_opt_next(object, option));)
        if (option->type != AV_OPT_TYPE_CONST)
            err = digest_option(digest, object, option);
    return err;
}

static int digest_chain(struct AVSHA *digest, struct job *job)
{
    int err = 0;
    digest_number(digest, job->ingest_bgr);
    for (int i = 0; i < job->filters->count && err >= 0; i++) {
        const struct filter *filter = &job->filters->filters[i];
        digest_text(digest, filter->type->name);
        if ((err = digest_options(digest, filter)) >= 0)
            err = digest_options(digest, filter->options);
    }
    return err;
}

static int digest_span(struct AVSHA *digest, struct job *job)
{
    digest_number(digest, job->options->start);
    digest_number(digest, job->options->duration);
    digest_number(digest, job->options->frames);
    return 0;
}

/* The first option whose name sorts after `previous`'s, since their order is of no account. */
static const AVDictionaryEntry *next_by_name(const AVDictionary *options,
                                             const AVDictionaryEntry *previous)
{
    const AVDictionaryEntry *next = nullptr;
    for (const AVDictionaryEntry *entry = nullptr;
         (entry = av_dict_get(options, "", entry, AV_DICT_IGNORE_SUFFIX));)
        if ((!previous || strcmp(entry->key, previous->key) > 0) &&
            (!next || strcmp(entry->key, next->key) < 0))
            next = entry;
    return next;
}

static int digest_output(struct AVSHA *digest, struct job *job)
{
    const struct options *options = job->options;
    digest_text(digest, options->codec);
    digest_number(digest, options->lossless);
    digest_number(digest, options->no_metadata);
    for (const AVDictionaryEntry *entry = nullptr;
         (entry = next_by_name(options->encoder_options, entry));) {
        if (av_match_name(entry->key, "threads,gpu")) /* these suit the machine */
            continue;
        digest_text(digest, entry->key);
        digest_text(digest, entry->value);
    }
    return 0;
}

int fingerprint_job(struct job *job)
{
    static int (*const add_trait[])(struct AVSHA *, struct job *) = {
        [TRAIT_VERSION] = digest_version, [TRAIT_SOURCE] = digest_source,
        [TRAIT_CHAIN] = digest_chain,     [TRAIT_SPAN] = digest_span,
        [TRAIT_OUTPUT] = digest_output,
    };
    int err = 0;
    for (size_t trait = 0; trait < FF_ARRAY_ELEMS(add_trait) && err >= 0; trait++) {
        struct AVSHA *digest = digest_open();
        if (!digest)
            return AVERROR(ENOMEM);
        err = add_trait[trait](digest, job);
        digest_close(digest, job->slice.part.digests[trait]);
    }
    return err;
}
