#include "filters/tune.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/bprint.h>
#include <libavutil/mem.h>

#include "core/error.h"
#include "core/filter.h"

/* One option of one filter, and the value that it has or is to have. */
struct place {
    const struct filter *filter;
    const AVOption *option;
    double value;
};

static double number_of(const void *object, const AVOption *option)
{
    double value = NAN;
    av_opt_get_double((void *)object, option->name, 0, &value);
    return value;
}

/* An optional number that is unset has no value to step from. */
static bool find_setting(const struct halo_filters *filters, int index, struct place *place)
{
    for (const struct filter *filter = filters->filters; filter < filters->filters + filters->count;
         filter++) {
        for (const AVOption *option = nullptr; (option = av_opt_next(filter->options, option));) {
            bool numeric = option->type == AV_OPT_TYPE_DOUBLE || option->type == AV_OPT_TYPE_INT;
            if (!numeric || option->unit)
                continue;
            *place = (struct place){ filter, option, number_of(filter->options, option) };
            if (!isnan(place->value) && index-- == 0)
                return true;
        }
    }
    return false;
}

bool halo_filters_setting(const struct halo_filters *filters, int index,
                          struct halo_setting *setting)
{
    struct place place;
    if (!find_setting(filters, index, &place))
        return false;
    *setting = (struct halo_setting){ place.filter->type->name, place.option->name, place.value };
    return true;
}

/* The next round number. Notches widen with the value, so that a whole range takes few presses. */
static double next_notch(const struct place *place, int direction)
{
    const double nudge = 1e-6;
    double size = fabs(place->value + direction * nudge);
    double notches_per_unit = size < 1 ? 10 : size < 10 ? 2 : size < 40 ? 0.5 : 0.1;
    if (place->option->type == AV_OPT_TYPE_INT)
        notches_per_unit = 1;
    double notch = floor(direction * place->value * notches_per_unit + nudge) + 1;
    double next = direction * notch / notches_per_unit + 0; /* the sum turns -0 into 0 */
    return fmin(fmax(next, place->option->min), place->option->max);
}

/* With as few digits as give the same number back, and a point whatever the locale. */
static void print_number(AVBPrint *text, double number)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", number);
    if (strtod(digits, nullptr) != number)
        snprintf(digits, sizeof digits, "%.17g", number);
    for (const char *c = digits; *c; c++)
        av_bprint_chars(text, (char)(*c == ',' ? '.' : *c), 1);
}

static const char *word_for(const void *object, const AVOption *option, double value)
{
    for (const AVOption *word = nullptr; option->unit && (word = av_opt_next(object, word));)
        if (word->type == AV_OPT_TYPE_CONST && !strcmp(word->unit, option->unit) &&
            (double)word->default_val.i64 == value)
            return word->name;
    return nullptr;
}

/* Prints the options that differ from their defaults. `first` may go without its name. */
static void print_options(AVBPrint *text, const void *object, const AVOption *first,
                          const struct place *change)
{
    for (const AVOption *option = nullptr; (option = av_opt_next(object, option));) {
        if (option->type == AV_OPT_TYPE_CONST)
            continue;
        bool is_text = option->type == AV_OPT_TYPE_STRING;
        bool changed = object == change->filter->options && option == change->option;
        double number = changed ? change->value : is_text ? 0 : number_of(object, option);
        if (isnan(number) || (!changed && av_opt_is_set_to_default((void *)object, option) > 0))
            continue;
        if (option == first)
            av_bprintf(text, "=");
        else
            av_bprintf(text, ":%s=", option->name);

        const char *word = is_text ? *(char *const *)((const char *)object + option->offset)
                                   : word_for(object, option, number);
        if (word)
            av_bprint_escape(text, word, ":,=", AV_ESCAPE_MODE_BACKSLASH, 0);
        else
            print_number(text, number);
    }
}

/* Returns nullptr if there is no memory. */
static char *print_chain(const struct halo_filters *filters, const struct place *change)
{
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
    for (const struct filter *filter = filters->filters; filter < filters->filters + filters->count;
         filter++) {
        av_bprintf(&text, "%s%s", text.len ? "," : "", filter->type->name);
        print_options(&text, filter->options, av_opt_next(filter->options, nullptr), change);
        print_options(&text, filter, nullptr, change);
    }
    char *copy = av_bprint_is_complete(&text) ? strdup(text.str) : nullptr;
    av_bprint_finalize(&text, nullptr);
    return copy;
}

int halo_filters_step(char **text, const struct halo_filters *filters, int index, int direction,
                      struct halo_error *error)
{
    struct place change;
    *text = nullptr;
    if (!find_setting(filters, index, &change))
        return FAILURE(error, HALO_INVALID, "there is no such setting");

    /* A filter may refuse every other value, as one that wants an odd size does. */
    int status = HALO_INVALID;
    for (int attempt = 0; attempt < 2 && status == HALO_INVALID; attempt++) {
        double previous = change.value;
        change.value = next_notch(&change, direction);
        if (change.value == previous)
            return FAILURE(error, HALO_INVALID, "%s is at its limit", change.option->name);
        struct halo_filters *trial = nullptr;
        *text = print_chain(filters, &change);
        status = *text ? halo_filters_parse(&trial, *text, error) : OUT_OF_MEMORY(error);
        halo_filters_free(&trial);
        if (status != HALO_OK) {
            free(*text);
            *text = nullptr;
        }
    }
    return status;
}
