/* Parses the text of a chain: name=first:key=value,next. */
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/mem.h>

#include "core/error.h"
#include "core/filter.h"
#include "core/number.h"

static int parse_option(struct filter *filter, const char **text, bool first,
                        struct halo_error *error)
{
    char *key = nullptr, *value = av_get_token(text, "=:,");
    if (value && **text == '=') {
        ++*text;
        key = value;
        value = av_get_token(text, ":,");
    }
    int status;
    if (!value)
        status = OUT_OF_MEMORY(error);
    else if (!key && filter_has_switch(filter, value))
        status = filter_set(filter, value, "1", error);
    else if (!key && !first)
        status = FAILURE(error, HALO_INVALID,
                         "'%.60s' has no name; after the first option, write name=value", value);
    else
        status = filter_set(filter, key, value, error);
    av_free(key);
    av_free(value);
    return status;
}

static int parse_options(struct filter *filter, const char **text, struct halo_error *error)
{
    int status = HALO_OK;
    for (bool first = true; status == HALO_OK && **text && **text != ','; first = false) {
        first &= **text == '=';
        ++*text;
        status = parse_option(filter, text, first, error);
    }
    double number;
    if (status == HALO_OK && **text == ',' &&
        number_read(*text + 1 + strspn(*text + 1, " "), &number))
        return FAILURE(error, HALO_INVALID,
                       "a comma starts the next filter; write decimals with a point, and put "
                       "spaces between taps");
    return status < 0 ? status : filter_prepare(filter, error);
}

static int parse_filter(struct halo_filters *filters, const char **text, struct halo_error *error)
{
    if (filters->count == MAX_FILTERS)
        return FAILURE(error, HALO_INVALID, "a chain has at most %d filters", MAX_FILTERS);
    char *name = av_get_token(text, "=:,");
    const struct filter_type *type = nullptr;
    int status = name ? filter_type_find(&type, name, error) : OUT_OF_MEMORY(error);
    av_free(name);
    if (status < 0)
        return status;

    struct filter *filter = &filters->filters[filters->count++];
    struct halo_error cause;
    status = filter_init(filter, type, &cause);
    if (status == HALO_OK)
        status = parse_options(filter, text, &cause);
    return status < 0 ? FAILURE(error, status, "%s: %s", type->name, cause.message) : HALO_OK;
}

int halo_filters_parse(struct halo_filters **filters, const char *text, struct halo_error *error)
{
    *filters = av_mallocz(sizeof **filters);
    int status = *filters ? HALO_OK : OUT_OF_MEMORY(error);
    while (status == HALO_OK && text && *(text += strspn(text, ", \t\r\n")))
        status = parse_filter(*filters, &text, error);
    if (status < 0)
        halo_filters_free(filters);
    return status;
}

bool halo_filters_have_region(const struct halo_filters *filters)
{
    for (int i = 0; i < filters->count; i++)
        if (region_is_given(&filters->filters[i].region))
            return true;
    return false;
}

void halo_filters_free(struct halo_filters **filters)
{
    for (int i = 0; *filters && i < (*filters)->count; i++)
        filter_release(&(*filters)->filters[i]);
    av_freep(filters);
}
