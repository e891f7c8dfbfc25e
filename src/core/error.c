#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_describe(struct halo_error *error, const char *format, ...)
{
    if (!error)
        return;
    struct halo_error described;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(described.message, sizeof described.message, format, arguments);
    va_end(arguments);

    /* Messages quote the user's text, which may hold line breaks and terminal controls. */
    for (char *c = described.message; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
    *error = described;
}
