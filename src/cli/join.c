#include "cli/join.h"

#include "cli/stop.h"
#include "io/output/part_reader.h"
#include "io/report.h"

static int refuse_to_overwrite_parts(const struct location *output, const struct options *options)
{
    for (int i = 0; i < options->input_count; i++) {
        struct location part;
        location_parse(&part, options->inputs[i], false);
        if (part.kind != LOCATION_FILE)
            return fail(WRONG_USAGE, "%s is not a file; save each part as one", part.label);
        if (location_overwrites(output, &part))
            return fail(AVERROR(EEXIST), "%s is one of the parts; write to another name",
                        output->label);
    }
    return 0;
}

static int copy_packets(struct part_reader *reader, struct sink *sink)
{
    AVPacket *packet = av_packet_alloc();
    int err = packet ? 0 : AVERROR(ENOMEM);
    while (err >= 0 &&
           (err = stop_requested() ? AVERROR_EXIT : part_reader_read(reader, packet)) >= 0) {
        err = sink->write_packet(sink, packet);
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    return err == AVERROR_EOF ? 0 : err;
}

static int write_output(struct part_reader *reader, const struct part *last,
                        const struct location *output, const struct options *options)
{
    struct sink_params params = {
        .file = { .location = output, .overwrite = options->overwrite },
        .format = options->format,
        .encoder = { .lossless = last->lossless },
        .conceals = last->conceals,
        .copies_video = true,
        .catalog = part_reader_catalog(reader),
        .cut = &last->cut,
    };
    struct sink *sink;
    int err = sink_open(&sink, &params);
    if (err >= 0)
        err = copy_packets(reader, sink);
    enum outcome outcome = err >= 0              ? OUTCOME_COMPLETE
                           : err == AVERROR_EXIT ? OUTCOME_INTERRUPTED
                                                 : OUTCOME_FAILED;
    int close_error = sink ? sink->close(sink, outcome) : 0;
    return err < 0 ? err : close_error;
}

static void sum_up(const struct part_set *set)
{
    int64_t frames = 0;
    for (const struct part_file *file = set->files; file < set->files + set->count; file++) {
        frames += file->part.frames;
        if (file->part.source_damaged && !report_has_damage()) {
            alert("the source is damaged or cut short, first in %s; all that could be decoded was "
                  "kept",
                  file->name);
            report_damage();
        }
    }
    note("%" PRId64 " frame%s joined from %d part%s", frames, frames == 1 ? "" : "s", set->count,
         set->count == 1 ? "" : "s");
}

int join_parts(const struct options *options)
{
    struct location output;
    struct part_set set = {};
    struct part_reader *reader = nullptr;
    stop_install_handlers();
    location_parse(&output, options->output, true);
    int err = refuse_to_overwrite_parts(&output, options);
    if (err >= 0)
        err = part_set_open(&set, options->inputs, options->input_count);
    if (err >= 0)
        err = part_reader_open(&reader, &set);
    if (err >= 0)
        err = write_output(reader, &set.files[set.count - 1].part, &output, options);
    if (err >= 0)
        sum_up(&set);
    part_reader_close(&reader);
    part_set_close(&set);
    return err;
}
