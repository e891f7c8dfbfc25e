/* What a name on the command line refers to. */
#ifndef HALO_IO_LOCATION_H
#define HALO_IO_LOCATION_H

#include <limits.h>

#include <libavformat/avio.h>

enum location_kind {
    LOCATION_FILE,    /* a regular file, or nothing yet */
    LOCATION_PATTERN, /* numbered images, such as frame%04d.png */
    LOCATION_STDIO,   /* "-" */
    LOCATION_SPECIAL, /* a FIFO or a device other than a camera */
    LOCATION_CAMERA,  /* a V4L2 device, or the word "camera" */
    LOCATION_NETWORK,
};

struct location {
    enum location_kind kind;
    const char *name;     /* as typed, and not copied */
    char label[PATH_MAX]; /* for messages: a URL is cut down to its scheme, host and port */
};

/* A name is a file's unless it cannot be, whatever colons or percent signs it holds. The password
 * and keys in a URL are registered as secrets. */
void location_parse(struct location *location, const char *name, bool is_output);

/* The name that makes FFmpeg open exactly this location. The caller passes it to av_free(). */
char *location_url(const struct location *location, bool is_output);

/* Opens a local file for reading, whatever its name looks like. */
int open_path(AVIOContext **file, const char *path);

/* Whether the location is a URL with one of these comma-separated schemes. */
bool location_has_scheme(const struct location *location, const char *schemes);

/* The file name of one image of a pattern. Returns false if it does not fit. */
bool location_numbered(const struct location *pattern, int number, char path[PATH_MAX]);

/* The lowest number among the images of a pattern that exist, or -1. */
int location_first_image(const struct location *pattern);

/* Whether writing `output` would overwrite `input`, under whatever names. */
bool location_overwrites(const struct location *output, const struct location *input);

#endif
