#include "io/report.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>

enum {
    LINE_SIZE = 2048,
    MAX_SECRETS = 64
};

static enum verbosity verbosity;
static char *secrets[MAX_SECRETS];
static int secret_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char first_cause[LINE_SIZE];
static bool status_shown;
static atomic_bool damaged;

static thread_local char logged_error[LINE_SIZE];

static void erase_status()
{
    if (status_shown)
        fputs("\r\033[K", stderr);
    status_shown = false;
}

/* File names and tags may hold line breaks and terminal escapes. */
static void print_line(const char *prefix, char *text)
{
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\177')
            *c = '?';
    pthread_mutex_lock(&lock);
    erase_status();
    fprintf(stderr, "%s: %s\n", prefix, text);
    pthread_mutex_unlock(&lock);
}

static void print_message(const char *format, va_list arguments)
{
    char text[LINE_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    print_line("halo", text);
}

void note(const char *format, ...)
{
    if (verbosity == VERBOSITY_QUIET)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

void alert(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
}

void list_add(AVBPrint *list, const char *format, ...)
{
    char entry[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(entry, sizeof entry, format, arguments);
    va_end(arguments);
    if (!strstr(list->str, entry))
        av_bprintf(list, "%s%s", list->len ? ", " : "", entry);
}

void report_status(const char *line)
{
    pthread_mutex_lock(&lock);
    if (line) {
        fprintf(stderr, "\r%s\033[K", line);
        status_shown = true;
    } else {
        erase_status();
    }
    pthread_mutex_unlock(&lock);
}

void report_cause(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    if (!first_cause[0])
        vsnprintf(first_cause, sizeof first_cause, format, arguments);
    pthread_mutex_unlock(&lock);
    va_end(arguments);
}

int fail_engine(int status, const struct halo_error *error)
{
    return fail(status == HALO_INVALID ? WRONG_USAGE : AVERROR_EXTERNAL, "%s", error->message);
}

const char *report_reason(int code)
{
    bool vague = code == AVERROR(EINVAL) || code == AVERROR(EIO) || code == AVERROR(EPERM) ||
                 code == AVERROR(ENOSYS) || code == AVERROR_INVALIDDATA ||
                 code == AVERROR_EXTERNAL || code == AVERROR_UNKNOWN ||
                 code == AVERROR_PATCHWELCOME;
    if (!vague || !logged_error[0])
        av_strerror(code, logged_error, sizeof logged_error);
    return logged_error;
}

const char *report_logged_error()
{
    return logged_error;
}

void report_forget_log()
{
    logged_error[0] = '\0';
}

void report_take_cause(int code, char *cause, size_t size)
{
    pthread_mutex_lock(&lock);
    av_strlcpy(cause, first_cause[0] ? first_cause : av_err2str(code), size);
    first_cause[0] = '\0';
    pthread_mutex_unlock(&lock);
}

void report_print_failure(int code)
{
    char cause[LINE_SIZE];
    report_take_cause(code, cause, sizeof cause);
    print_line("halo", cause);
}

void report_damage()
{
    damaged = true;
}

bool report_has_damage()
{
    return damaged;
}

void report_forget_damage()
{
    damaged = false;
}

void report_add_secret(const char *text, size_t length)
{
    char *copy = length && secret_count < MAX_SECRETS ? av_strndup(text, length) : nullptr;
    if (copy)
        secrets[secret_count++] = copy;
}

bool report_has_secret(const char *text)
{
    for (int i = 0; i < secret_count; i++)
        if (strstr(text, secrets[i]))
            return true;
    return false;
}

static void mask_secrets(char *text)
{
    for (int i = 0; i < secret_count; i++) {
        size_t length = strlen(secrets[i]);
        for (char *at = text; (at = strstr(at, secrets[i])); at += length)
            memset(at, '*', length);
    }
}

static struct log_listener *listener_of(void *context)
{
    if (!context)
        return nullptr;
    const AVClass *class = *(const AVClass **)context;
    if (class == avcodec_get_class())
        return ((AVCodecContext *)context)->opaque;
    if (class == avformat_get_class())
        return ((AVFormatContext *)context)->opaque;
    return nullptr;
}

static void on_ffmpeg_log(void *context, int level, const char *format, va_list arguments)
{
    if (level > AV_LOG_INFO)
        return;
    char text[LINE_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    for (size_t end = strlen(text); end && strchr(".\n ", text[end - 1]); end--)
        text[end - 1] = '\0';

    struct log_listener *listener = listener_of(context);
    if (listener)
        listener->hear(listener, level, text);
    mask_secrets(text);
    if (level <= AV_LOG_ERROR && !logged_error[0])
        av_strlcpy(logged_error, text, FFMIN(sizeof logged_error, strcspn(text, "\n") + 1));
    if (verbosity == VERBOSITY_VERBOSE && text[0])
        print_line("ffmpeg", text);
}

void report_init(enum verbosity level)
{
    verbosity = level;
    if (level != VERBOSITY_VERBOSE)
        setenv("SVT_LOG", "1", false); /* SVT-AV1 bypasses FFmpeg's log */
    av_log_set_callback(on_ffmpeg_log);
}
