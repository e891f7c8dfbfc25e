#include "filters/grid.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <libavutil/mem.h>

#include "core/error.h"
#include "core/number.h"
#include "filters/notation.h"

static constexpr int MAX_FILE_BYTES = 1 << 20;
static constexpr double MAX_MAGNITUDE = 1e12;

struct reader {
    struct grid *grid;
    struct halo_error *error;
    int count;      /* values so far */
    int row_length; /* of those, in this row */
    int commas;     /* since the last value or the start of the row */
    int first_cell; /* the empty cells before the first row, as in a sheet that starts at B2 */
};

static int end_row(struct reader *reader)
{
    struct grid *grid = reader->grid;
    int length = reader->row_length;
    reader->row_length = reader->commas = 0;
    if (!length)
        return HALO_OK;
    if (grid->height++ && length != grid->width)
        return FAILURE(reader->error, HALO_INVALID, "row %d has %d numbers, but the first has %d",
                       grid->height, length, grid->width);
    grid->width = length;
    return HALO_OK;
}

static int read_value(struct reader *reader, const char **text)
{
    static const char separators[] = " \n,;";
    double value;
    const char *end = number_read(*text, &value);
    if (!end || !strchr(separators, *end) || fabs(value) > MAX_MAGNITUDE)
        return FAILURE(reader->error, HALO_INVALID, "'%.*s' is not a number from %g to %g",
                       (int)fmin(strcspn(*text, separators), 40), *text, -MAX_MAGNITUDE,
                       MAX_MAGNITUDE);
    if (!reader->count)
        reader->first_cell = reader->commas;
    if (reader->row_length ? reader->commas > 1 : reader->commas != reader->first_cell)
        return FAILURE(reader->error, HALO_INVALID,
                       "a cell is empty; write 0 in it, or remove any row and column labels");
    if (reader->count == GRID_MAX_VALUES)
        return FAILURE(reader->error, HALO_INVALID, "more than %d numbers", GRID_MAX_VALUES);

    reader->grid->values[reader->count++] = value;
    reader->row_length++;
    reader->commas = 0;
    *text = end;
    return HALO_OK;
}

/* Reads the plain form that notation_simplify leaves, and stops at the first fault. */
static int read_plain(struct grid *grid, const char **text, struct notation notation,
                      struct halo_error *error)
{
    struct reader reader = { .grid = grid, .error = error };
    grid->values = av_malloc_array(GRID_MAX_VALUES, sizeof *grid->values);
    int status = grid->values ? HALO_OK : OUT_OF_MEMORY(error);
    while (status == HALO_OK && **text) {
        char c = **text;
        if (!strchr(" \n,;", c)) {
            status = read_value(&reader, text);
            continue;
        }
        reader.commas += c == ',';
        if (c == ';' || (c == '\n' && !notation.rows_span_lines))
            status = end_row(&reader);
        *text += status == HALO_OK;
    }
    if (status == HALO_OK)
        status = end_row(&reader);
    for (int i = 0; i < reader.count; i++)
        grid->values[i] *= notation.factor;
    return status;
}

static int parse(struct grid *grid, char *text, bool document, struct halo_error *error)
{
    struct notation notation;
    const char *at = text;
    int status = notation_simplify(&notation, text, document, &at, error);
    if (status == HALO_OK) {
        at = text;
        status = read_plain(grid, &at, notation, error);
    }
    if (status == HALO_OK && !grid->height)
        return FAILURE(error, HALO_INVALID, "there are no numbers");
    if (status == HALO_INVALID && document && error) {
        int line = 1;
        for (const char *c = text; c < at; c++)
            line += *c == '\n';
        error_describe(error, "line %d: %s", line, error->message);
    }
    return status;
}

int grid_parse(struct grid *grid, const char *text, struct halo_error *error)
{
    char *copy = av_strdup(text);
    int status = copy ? parse(grid, copy, false, error) : OUT_OF_MEMORY(error);
    av_free(copy);
    return status;
}

int grid_parse_document(struct grid *grid, char *text, struct halo_error *error)
{
    return parse(grid, text, true, error);
}

static int read_text(char *text, const char *path, struct halo_error *error)
{
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, MAX_FILE_BYTES + 1, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (cause)
        return FAILURE(error, HALO_UNAVAILABLE, "%s", strerror(cause));
    if (size > MAX_FILE_BYTES)
        return FAILURE(error, HALO_INVALID, "larger than the limit of 1 MiB");
    if (memchr(text, 0, size))
        return FAILURE(error, HALO_INVALID, "not UTF-8 text; save it as UTF-8 text or CSV");
    // NOLINTNEXTLINE(*ArrayBound): the size is within the limit
    text[size] = 0;
    return HALO_OK;
}

int grid_read_file(struct grid *grid, const char *path, struct halo_error *error)
{
    struct halo_error cause;
    char *text = av_malloc(MAX_FILE_BYTES + 1);
    int status = text ? read_text(text, path, &cause) : OUT_OF_MEMORY(&cause);
    if (status == HALO_OK)
        status = grid_parse_document(grid, text, &cause);
    av_free(text);
    return status < 0 ? FAILURE(error, status, "%s: %s", path, cause.message) : HALO_OK;
}
