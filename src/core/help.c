/* Writes the help for filters from their tables. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/error.h"
#include "core/filter.h"

static void write_words(FILE *out, const AVOption *option)
{
    const char *separator = " (";
    for (const AVOption *word = option + 1; word->type == AV_OPT_TYPE_CONST; word++) {
        bool initial = word->default_val.i64 == option->default_val.i64;
        fprintf(out, "%s%s%s", separator, word->name, initial ? ", the default" : "");
        separator = "; ";
    }
    fputc(')', out);
}

static void write_range(FILE *out, const AVOption *option)
{
    double initial =
        option->type == AV_OPT_TYPE_DOUBLE ? option->default_val.dbl : option->default_val.i64;
    fprintf(out, isinf(option->max) ? " (%g or more" : " (%g to %g", option->min, option->max);
    if (!isnan(initial))
        fprintf(out, "; default %g", initial);
    fputc(')', out);
}

static void write_options(FILE *out, const AVOption *options)
{
    for (const AVOption *option = options; option && option->name; option++) {
        if (option->type == AV_OPT_TYPE_CONST)
            continue;
        fprintf(out, "  %-10s %s", option->name, option->help);
        if (option->unit)
            write_words(out, option);
        else if (option->type == AV_OPT_TYPE_BOOL)
            fputs(" (a switch)", out);
        else if (option->type != AV_OPT_TYPE_STRING)
            write_range(out, option);
        else if (option->default_val.str)
            fprintf(out, " (default %s)", option->default_val.str);
        fputc('\n', out);
    }
}

static void write_filter(FILE *out, const struct filter_type *type)
{
    fprintf(out, "%s: %s\n", type->name, type->summary);
    if (type->options)
        fputs("\nOptions (the first may be given without its name):\n", out);
    write_options(out, type->options);
    fprintf(out, "\nOptions of every filter (planes is %s for this one):\n", type->planes);
    write_options(out, filter_class.option);
}

int halo_filters_help(char **text, const char *name, struct halo_error *error)
{
    *text = nullptr;
    const struct filter_type *type = nullptr;
    if (name && filter_type_find(&type, name, error) < 0)
        return HALO_INVALID;

    size_t size;
    FILE *out = open_memstream(text, &size);
    if (!out)
        return OUT_OF_MEMORY(error);
    if (type)
        write_filter(out, type);
    for (int i = 0; !type && filter_types[i]; i++)
        fprintf(out, "%-10s %s\n", filter_types[i]->name, filter_types[i]->summary);
    return fclose(out) || !*text ? OUT_OF_MEMORY(error) : HALO_OK;
}
