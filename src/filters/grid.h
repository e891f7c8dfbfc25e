/* Reads a grid of numbers as people type and save one. docs/filters.md lists the forms. */
#ifndef HALO_FILTERS_GRID_H
#define HALO_FILTERS_GRID_H

#include "halo.h"

constexpr int GRID_MAX_VALUES = 16384;

struct grid {
    double *values; /* in reading order; the caller frees them with av_free, after a failure too */
    int width, height;
};

/* Text from an option, in which a semicolon always ends a row. */
int grid_parse(struct grid *grid, const char *text, struct halo_error *error);

/* The contents of a file, followed by a NUL. They are overwritten. Errors name the line. */
int grid_parse_document(struct grid *grid, char *text, struct halo_error *error);

int grid_read_file(struct grid *grid, const char *path, struct halo_error *error);

#endif
