/* A filter is a table of options and a recipe that lowers them to primitives. */
#ifndef HALO_CORE_FILTER_H
#define HALO_CORE_FILTER_H

#include <libavutil/opt.h>

#include "core/channel.h"
#include "core/region.h"

constexpr int MAX_FILTERS = 64;

struct filter_type {
    const char *name;
    const char *summary;
    const char *planes; /* the default, as letters of "yuva" */

    /* The options live in a struct of `size` bytes that begins with an AVClass pointer. The first
     * may be given without its name. A number whose default is NAN is optional. */
    const AVOption *options;
    size_t size;

    /* Optional. Checks what the table cannot, and reads any text or file that the options hold. */
    int (*prepare)(void *options, struct halo_error *error);
    /* Optional. Frees what `prepare` allocated, even if it failed. */
    void (*release)(void *options);

    /* Called once for each channel that the filter applies to. */
    struct channel (*lower)(struct channel x, const void *options);
};

/* Rows of an options table. `type` is the options struct, and each option is named for its field.
 */
#define NUMBER_OPTION(type, field, help, initial, low, high)                                       \
    { #field, help,   offsetof(type, field), AV_OPT_TYPE_DOUBLE, { .dbl = (initial) }, low, high,  \
      0,      nullptr }
#define WHOLE_OPTION(type, field, help, initial, low, high)                                        \
    { #field, help,   offsetof(type, field), AV_OPT_TYPE_INT, { .i64 = (initial) }, low, high,     \
      0,      nullptr }
#define SWITCH_OPTION(type, field, help)                                                           \
    { #field, help, offsetof(type, field), AV_OPT_TYPE_BOOL, { .i64 = 0 }, 0, 1, 0, nullptr }
#define TEXT_OPTION(type, field, help, initial)                                                    \
    { #field, help,   offsetof(type, field), AV_OPT_TYPE_STRING, { .str = (initial) }, 0, 0,       \
      0,      nullptr }

/* One filter of a chain, with the options that all filters have. */
struct filter {
    const AVClass *class;
    int border;
    char *planes;
    double from, to;
    struct region region;

    unsigned plane_set; /* bit n stands for component n */
    const struct filter_type *type;
    AVClass options_class;
    void *options;
};

struct halo_filters {
    int count;
    struct filter filters[MAX_FILTERS];
};

extern const AVClass filter_class;

/* Ends with nullptr. */
extern const struct filter_type *const filter_types[];

int filter_type_find(const struct filter_type **type, const char *name, struct halo_error *error);

/* Call in this order, setting any number of options; a nullptr key means the first. Release the
 * filter whether or not they succeed. */
int filter_init(struct filter *filter, const struct filter_type *type, struct halo_error *error);
int filter_set(struct filter *filter, const char *key, const char *value, struct halo_error *error);
/* Whether the word is a switch's name, which alone turns it on. */
bool filter_has_switch(struct filter *filter, const char *word);
int filter_prepare(struct filter *filter, struct halo_error *error);
void filter_release(struct filter *filter);

#endif
