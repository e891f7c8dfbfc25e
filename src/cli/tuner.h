/* Changes the chain's settings while it runs. It belongs to the main thread. */
#ifndef HALO_CLI_TUNER_H
#define HALO_CLI_TUNER_H

#include <libavutil/bprint.h>

#include "cli/job.h"
#include "cli/queue.h"

/* Zero-initialise it, and set the first group of fields. */
struct tuner {
    struct job *job;
    struct queue *filter_input;

    char *text; /* of the chain, once it has been changed */
    struct halo_filters *filters;
    unsigned serial; /* that frames have if they went through these filters */
    int selected;
    bool active; /* a setting has been chosen */
};

const char *tuner_chain(const struct tuner *tuner);

/* Chooses the next (1) or the previous (-1) setting. */
void tuner_select(struct tuner *tuner, int direction);

/* Steps the chosen setting, and has the filter stage switch between two frames. The new filters are
 * first tried on `shown`, so that a setting which cannot work is refused instead of ending the job.
 * Returns false, and says why, if nothing has changed. */
bool tuner_step(struct tuner *tuner, int direction, const struct item *shown,
                struct halo_error *why);

/* Filters a frame again from its original, with the settings as they are now. */
int tuner_refresh(const struct tuner *tuner, struct item *shown);

/* Adds a line that shows the chosen setting. */
void tuner_describe(const struct tuner *tuner, AVBPrint *text);

/* Prints the -f option that gives the chain as it is now; with -q, only if it was changed. */
void tuner_close(struct tuner *tuner);

#endif
