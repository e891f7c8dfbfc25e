/* Writes and verifies per-frame checksums in FFmpeg's framemd5 format. */

#include <libavutil/avstring.h>

#include "io/compat.h"
#include "io/output/hasher.h"
#include "io/output/sink.h"
#include "io/report.h"

enum {
    LINE_SIZE = 1024
};

/* ---- Writing ---- */

struct writer {
    struct sink sink;
    struct output_file_params params;
    struct output_file file;
    struct hasher hasher;
};

static int start_file(struct writer *writer, const AVFrame *frame)
{
    int err = output_file_open(&writer->file, &writer->params);
    if (err < 0)
        return err;
    avio_printf(writer->file.io,
                "#format: frame checksums\n#version: 2\n#hash: MD5\n#tb 0: %d/%d\n"
                "#media_type 0: video\n#codec_id 0: rawvideo\n#dimensions 0: %dx%d\n#sar 0: %d/%d\n"
                "#stream#, dts,        pts, duration,     size, hash\n",
                frame->time_base.num, frame->time_base.den, frame->width, frame->height,
                frame->sample_aspect_ratio.num, frame->sample_aspect_ratio.den);
    return 0;
}

static int write_line(void *opaque, const AVFrame *frame, const struct checksum *checksum)
{
    struct writer *writer = opaque;
    AVIOContext *io = writer->file.io;
    avio_printf(io, "0, %10" PRId64 ", %10" PRId64 ", %8" PRId64 ", %8" PRId64 ", %s\n", frame->pts,
                frame->pts, FRAME_DURATION(frame), checksum->size, checksum->hex);
    avio_flush(io);
    return io->error < 0 ? output_file_failure(writer->params.location, io->error) : 0;
}

static int write_frame(struct sink *sink, [[maybe_unused]] int track, const AVFrame *frame)
{
    struct writer *writer = (struct writer *)sink;
    int err = writer->file.io ? 0 : start_file(writer, frame);
    return err < 0 ? err : hasher_add(&writer->hasher, frame, "MD5");
}

static int close_writer(struct sink *sink, enum outcome outcome)
{
    struct writer *writer = (struct writer *)sink;
    int write_error = hasher_finish(&writer->hasher);
    int err = output_file_close(&writer->file, write_error < 0 ? OUTCOME_FAILED : outcome);
    av_free(writer);
    return write_error < 0 ? write_error : err;
}

int checksum_writer_open(struct sink **sink, const struct sink_params *params)
{
    struct writer *writer = av_mallocz(sizeof *writer);
    if (!writer)
        return AVERROR(ENOMEM);
    writer->sink = (struct sink){ .write_frame = write_frame, .close = close_writer };
    writer->params = params->file;
    writer->hasher =
        (struct hasher){ .take = write_line, .opaque = writer, .at_once = params->live };
    *sink = &writer->sink;
    return 0;
}

/* ---- Checking ---- */

struct checker {
    struct sink sink;
    const char *path;
    FILE *file;
    const char *algorithm;
    struct hasher hasher;
    int stream; /* the first video stream: FFmpeg's files may list sound as well */
    bool stream_named, has_expected;
    struct checksum expected; /* of the next frame */
    int64_t line_number, frames;
};

/* Keeps only ASCII. That drops a byte order mark, and reads the UTF-16 that PowerShell's `>`
 * writes. */
static bool read_line(struct checker *checker, char line[LINE_SIZE])
{
    size_t length = 0;
    int c;
    while (length < LINE_SIZE - 1 && (c = getc(checker->file)) != EOF && c != '\n')
        if (c > 0 && c < 128 && (length || !av_isspace(c)))
            line[length++] = (char)c;
    line[length] = '\0';
    checker->line_number++;
    return length || c != EOF;
}

static int read_comment(struct checker *checker, const char *line)
{
    char word[32];
    int stream;
    if (av_sscanf(line, "#media_type %d: %31s", &stream, word) == 2 && !strcmp(word, "video") &&
        !checker->stream_named) {
        checker->stream = stream;
        checker->stream_named = true;
    }
    if (av_sscanf(line, "#hash: %31s", word) != 1)
        return 0;
    for (int i = 0; (checker->algorithm = av_hash_names(i)); i++)
        if (!av_strcasecmp(checker->algorithm, word))
            return 0;
    return fail(AVERROR_INVALIDDATA, "%s uses the unknown hash %s", checker->path, word);
}

static int read_expected(struct checker *checker)
{
    struct checksum *expected = &checker->expected;
    char line[LINE_SIZE];
    int stream, err = 0;
    checker->has_expected = false;
    while (!checker->has_expected && err >= 0 && read_line(checker, line)) {
        if (!line[0] || line[0] == '#')
            err = read_comment(checker, line);
        else if (av_sscanf(line, "%d ,%*[^,],%*[^,],%*[^,],%" SCNd64 " , %128[0-9a-fA-F]", &stream,
                           &expected->size, expected->hex) == 3)
            checker->has_expected = stream == checker->stream;
        else
            err = fail(AVERROR_INVALIDDATA,
                       "line %" PRId64 " of %s is not a frame's checksum; make the file with "
                       "-o NAME.framemd5",
                       checker->line_number, checker->path);
    }
    if (ferror(checker->file))
        return fail(AVERROR(EIO), "cannot read %s: %s", checker->path, av_err2str(AVERROR(errno)));
    return err;
}

static int compare(void *opaque, const AVFrame *frame, const struct checksum *actual)
{
    struct checker *checker = opaque;
    double time = (double)frame->pts * av_q2d(frame->time_base);
    if (!checker->has_expected)
        return fail(AVERROR_INVALIDDATA,
                    "frame %" PRId64 " (at %.3f s) is extra: %s ends before it", checker->frames,
                    time, checker->path);
    if (actual->size != checker->expected.size)
        return fail(AVERROR_INVALIDDATA,
                    "frame %" PRId64 " (at %.3f s) differs from %s in size or pixel format: it has "
                    "%" PRId64 " bytes, not %" PRId64,
                    checker->frames, time, checker->path, actual->size, checker->expected.size);
    if (av_strcasecmp(actual->hex, checker->expected.hex))
        return fail(AVERROR_INVALIDDATA,
                    "frame %" PRId64 " (at %.3f s) differs from %s: %s, not %s", checker->frames,
                    time, checker->path, actual->hex, checker->expected.hex);
    checker->frames++;
    return read_expected(checker);
}

static int check_frame(struct sink *sink, [[maybe_unused]] int track, const AVFrame *frame)
{
    struct checker *checker = (struct checker *)sink;
    return hasher_add(&checker->hasher, frame, checker->algorithm);
}

static int close_checker(struct sink *sink, enum outcome outcome)
{
    struct checker *checker = (struct checker *)sink;
    int err = hasher_finish(&checker->hasher);
    if (err >= 0 && outcome == OUTCOME_COMPLETE && checker->has_expected)
        err =
            fail(AVERROR_INVALIDDATA, "frame %" PRId64 " is missing: the video ends before %s does",
                 checker->frames, checker->path);
    if (checker->file)
        fclose(checker->file);
    av_free(checker);
    return err;
}

int checksum_checker_open(struct sink **sink, const char *path, bool live)
{
    struct checker *checker = av_mallocz(sizeof *checker);
    if (!checker)
        return AVERROR(ENOMEM);
    checker->sink = (struct sink){ .write_frame = check_frame, .close = close_checker };
    checker->path = path;
    checker->algorithm = "MD5";
    checker->hasher = (struct hasher){ .take = compare, .opaque = checker, .at_once = live };
    *sink = &checker->sink;
    checker->file = fopen(path, "rb");
    if (!checker->file) {
        int err = AVERROR(errno);
        return fail(err, "cannot open %s: %s; make it with -o NAME.framemd5", path,
                    av_err2str(err));
    }
    int err = read_expected(checker);
    if (err >= 0 && !checker->has_expected)
        return fail(AVERROR_INVALIDDATA, "%s holds no checksums; make it with -o NAME.framemd5",
                    path);
    return err;
}
