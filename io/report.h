/* All that the program says on stderr, FFmpeg's log included. Any thread may call these.
 *
 * Outside the engine, a function that can fail returns a negative AVERROR code. The function that
 * knows the cause calls fail(), its callers pass the code on, and main prints the first cause. */
#ifndef HALO_IO_REPORT_H
#define HALO_IO_REPORT_H

#include <libavutil/attributes.h>
#include <libavutil/bprint.h>
#include <libavutil/error.h>

#include "halo.h"

/* The code of a failure that the command line is to blame for. */
constexpr int WRONG_USAGE = FFERRTAG('U', 'S', 'E', '!');

enum verbosity {
    VERBOSITY_QUIET = -1,
    VERBOSITY_NORMAL,
    VERBOSITY_VERBOSE, /* adds FFmpeg's own log */
};

void report_init(enum verbosity level);

/* ---- Failures ---- */

[[gnu::format(printf, 1, 2)]] void report_cause(const char *format, ...);

/* Records the cause of a failure, and evaluates to `code`. */
#define fail(code, ...) (report_cause(__VA_ARGS__), (code))

/* Records the engine's message and returns the matching code. */
int fail_engine(int status, const struct halo_error *error);

/* Why an FFmpeg call on this thread returned `code`. Its codes are often vague, so this may be the
 * first error that it has logged since report_forget_log. Valid until the thread's next call. */
const char *report_reason(int code);
const char *report_logged_error();
void report_forget_log();

/* These hand over, or print, the first recorded cause and forget it. If there is none, they give
 * the meaning of `code`. */
void report_take_cause(int code, char *cause, size_t size);
void report_print_failure(int code);

/* Records that the input is damaged. That is no failure: the job goes on with what decodes. */
void report_damage();
bool report_has_damage();
void report_forget_damage();

/* ---- Messages: one line each, with control characters made harmless ---- */

[[gnu::format(printf, 1, 2)]] void note(const char *format, ...);

/* As note(), but -q does not silence it. */
[[gnu::format(printf, 1, 2)]] void alert(const char *format, ...);

/* Adds an entry to a comma-separated list, unless it is there already. */
[[gnu::format(printf, 2, 3)]] void list_add(AVBPrint *list, const char *format, ...);

/* Shows a line that the next message or status overwrites. nullptr erases it. */
void report_status(const char *line);

/* ---- Secrets ---- */

/* Keeps `length` bytes of text out of whatever is quoted from FFmpeg. Call before any thread
 * starts. */
void report_add_secret(const char *text, size_t length);
bool report_has_secret(const char *text);

/* ---- Listening to FFmpeg ---- */

/* FFmpeg reveals some faults only in its log. Point the `opaque` of an AVCodecContext or an
 * AVFormatContext at one of these to hear all but its debugging, on whichever thread logs. */
struct log_listener {
    void (*hear)(struct log_listener *listener, int level, const char *text);
};

#endif
