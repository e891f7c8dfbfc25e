#include "core/number.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/macros.h>

/* The minus sign, and the dashes that word processors put in its place. */
static const char *const minus_signs[] = { "\u2212", "\u2013", "\u2012", "\u2011", "\u2010" };

static const char *read_decimal(const char *text, double *number)
{
    char plain[128];
    const char *after[sizeof plain];
    size_t length = 0;
    while (length < sizeof plain - 1) {
        char c = 0;
        for (size_t i = 0; i < FF_ARRAY_ELEMS(minus_signs) && !c; i++)
            c = av_strstart(text, minus_signs[i], &text) ? '-' : 0;
        if (!c && *text && strchr("0123456789+-.eE", *text))
            c = *text++;
        if (!c)
            break;
        after[length] = text;
        plain[length++] = c;
    }
    plain[length] = 0;

    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!c_locale)
        return nullptr;
    char *end;
    *number = strtod_l(plain, &end, c_locale);
    freelocale(c_locale);
    size_t used = end - plain;
    return used && used <= length ? after[used - 1] : nullptr;
}

const char *number_read(const char *text, double *number)
{
    text = read_decimal(text, number);
    if (text && *text == '/') {
        double denominator = NAN;
        text = read_decimal(text + 1, &denominator);
        *number /= denominator;
    }
    return text && isfinite(*number) ? text : nullptr;
}
