/* Works out which notation a grid of numbers is written in, and rewrites it as one plain form:
 * numbers with decimal points, between spaces or commas, in rows that end at a semicolon or a
 * newline. Every byte keeps its place, so positions still give line numbers. */
#ifndef HALO_FILTERS_NOTATION_H
#define HALO_FILTERS_NOTATION_H

#include "halo.h"

struct notation {
    bool rows_span_lines; /* only a semicolon ends a row */
    double factor;        /* from "1/16 * [...]" or "[...] / 16" */
};

/* A `document` may have a title, and may come from a spreadsheet. After a failure, `fault` points
 * into the line that caused it. */
int notation_simplify(struct notation *notation, char *text, bool document, const char **fault,
                      struct halo_error *error);

#endif
