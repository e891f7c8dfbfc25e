/* Writes and verifies per-frame checksums in FFmpeg's framemd5 format. */

#include <ctype.h>

#include <libavutil/avstring.h>
#include <libavutil/hash.h>

#include "io/compat.h"
#include "io/output/sink.h"
#include "io/picture/pixels.h"
#include "io/report.h"

enum {
    LINE_SIZE = 1024
};

struct checksum {
    int64_t size;
    char hex[2 * AV_HASH_MAX_SIZE + 1];
};

/* Hashes the bytes that a raw video file would hold, without gathering them first. */
static struct checksum checksum_of(struct AVHashContext *hash, const AVFrame *frame)
{
    struct checksum checksum = { 0 };
    av_hash_init(hash);
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++) {
        struct plane_size size = frame_plane_size(frame, plane);
        for (ptrdiff_t y = 0; y < size.rows; y++)
            av_hash_update(hash, frame->data[plane] + y * frame->linesize[plane], size.row_bytes);
        checksum.size += (int64_t)size.row_bytes * size.rows;
    }
    av_hash_final_hex(hash, (uint8_t *)checksum.hex, sizeof checksum.hex);
    return checksum;
}

/* ---- Writing ---- */

struct writer {
    struct sink sink;
    struct output_file_params params;
    struct output_file file;
    struct AVHashContext *hash;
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

static int write_checksum(struct sink *sink, av_unused int track, const AVFrame *frame)
{
    struct writer *writer = (struct writer *)sink;
    int err = writer->file.io ? 0 : start_file(writer, frame);
    AVIOContext *io = writer->file.io;
    if (!io)
        return err;
    struct checksum checksum = checksum_of(writer->hash, frame);
    avio_printf(io, "0, %10" PRId64 ", %10" PRId64 ", %8" PRId64 ", %8" PRId64 ", %s\n", frame->pts,
                frame->pts, FRAME_DURATION(frame), checksum.size, checksum.hex);
    avio_flush(io);
    return io->error < 0 ? output_file_failure(writer->params.location, io->error) : 0;
}

static int close_writer(struct sink *sink, enum outcome outcome)
{
    struct writer *writer = (struct writer *)sink;
    int err = output_file_close(&writer->file, outcome);
    av_hash_freep(&writer->hash);
    av_free(writer);
    return err;
}

int checksum_writer_open(struct sink **sink, const struct sink_params *params)
{
    struct writer *writer = av_mallocz(sizeof *writer);
    if (!writer)
        return AVERROR(ENOMEM);
    writer->sink = (struct sink){ .write_frame = write_checksum, .close = close_writer };
    writer->params = params->file;
    *sink = &writer->sink;
    return av_hash_alloc(&writer->hash, "MD5");
}

/* ---- Checking ---- */

struct checker {
    struct sink sink;
    const char *path;
    FILE *file;
    struct AVHashContext *hash;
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
        if (c > 0 && c < 128 && (length || !isspace(c)))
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
    av_hash_freep(&checker->hash);
    if (av_hash_alloc(&checker->hash, word) < 0)
        return fail(AVERROR_INVALIDDATA, "%s uses the unknown hash %s", checker->path, word);
    return 0;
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

static int check_frame(struct sink *sink, av_unused int track, const AVFrame *frame)
{
    struct checker *checker = (struct checker *)sink;
    double time = (double)frame->pts * av_q2d(frame->time_base);
    if (!checker->has_expected)
        return fail(AVERROR_INVALIDDATA,
                    "frame %" PRId64 " (at %.3f s) is extra: %s ends before it", checker->frames,
                    time, checker->path);
    struct checksum actual = checksum_of(checker->hash, frame);
    if (actual.size != checker->expected.size)
        return fail(AVERROR_INVALIDDATA,
                    "frame %" PRId64 " (at %.3f s) differs from %s in size or pixel format: it has "
                    "%" PRId64 " bytes, not %" PRId64,
                    checker->frames, time, checker->path, actual.size, checker->expected.size);
    if (av_strcasecmp(actual.hex, checker->expected.hex))
        return fail(AVERROR_INVALIDDATA,
                    "frame %" PRId64 " (at %.3f s) differs from %s: %s, not %s", checker->frames,
                    time, checker->path, actual.hex, checker->expected.hex);
    checker->frames++;
    return read_expected(checker);
}

static int close_checker(struct sink *sink, enum outcome outcome)
{
    struct checker *checker = (struct checker *)sink;
    int err = 0;
    if (outcome == OUTCOME_COMPLETE && checker->has_expected)
        err =
            fail(AVERROR_INVALIDDATA, "frame %" PRId64 " is missing: the video ends before %s does",
                 checker->frames, checker->path);
    if (checker->file)
        fclose(checker->file);
    av_hash_freep(&checker->hash);
    av_free(checker);
    return err;
}

int checksum_checker_open(struct sink **sink, const char *path)
{
    struct checker *checker = av_mallocz(sizeof *checker);
    if (!checker)
        return AVERROR(ENOMEM);
    checker->sink = (struct sink){ .write_frame = check_frame, .close = close_checker };
    checker->path = path;
    *sink = &checker->sink;
    checker->file = fopen(path, "rb");
    if (!checker->file) {
        int err = AVERROR(errno);
        return fail(err, "cannot open %s: %s; make it with -o NAME.framemd5", path,
                    av_err2str(err));
    }
    int err = av_hash_alloc(&checker->hash, "MD5");
    if (err >= 0)
        err = read_expected(checker);
    if (err >= 0 && !checker->has_expected)
        return fail(AVERROR_INVALIDDATA, "%s holds no checksums; make it with -o NAME.framemd5",
                    path);
    return err;
}
