/* A chain is a list of sequencers. The newest takes jobs; older ones are left from before a change,
 * and go once their jobs have been received. */
#include <libavutil/mem.h>

#include "core/error.h"
#include "core/sequencer.h"

struct link {
    struct sequencer sequencer;
    struct link *newer;
};

struct halo_chain {
    struct link *oldest, *newest;
};

static struct link *close_link(struct link *link)
{
    struct link *newer = link->newer;
    sequencer_close(&link->sequencer);
    av_free(link);
    return newer;
}

static void close_spent_links(struct halo_chain *chain)
{
    for (struct link **link = &chain->oldest; *link != chain->newest;)
        if ((*link)->sequencer.received == (*link)->sequencer.sent)
            *link = close_link(*link);
        else
            link = &(*link)->newer;
}

int halo_chain_change(struct halo_chain *chain, const struct halo_chain_params *params,
                      struct halo_error *error)
{
    struct link *link = av_mallocz(sizeof *link);
    if (!link)
        return OUT_OF_MEMORY(error);
    int status = sequencer_open(&link->sequencer, params, error);
    if (status == HALO_OK && chain->newest)
        status = sequencer_send(&chain->newest->sequencer, nullptr, error);
    if (status < 0) {
        close_link(link);
        return status;
    }
    *(chain->newest ? &chain->newest->newer : &chain->oldest) = link;
    chain->newest = link;
    close_spent_links(chain);
    return HALO_OK;
}

int halo_chain_open(struct halo_chain **chain, const struct halo_chain_params *params,
                    struct halo_error *error)
{
    *chain = av_mallocz(sizeof **chain);
    int status = *chain ? halo_chain_change(*chain, params, error) : OUT_OF_MEMORY(error);
    if (status < 0)
        halo_chain_close(chain);
    return status;
}

void halo_chain_close(struct halo_chain **chain)
{
    for (struct link *link = *chain ? (*chain)->oldest : nullptr; link;)
        link = close_link(link);
    av_freep(chain);
}

int halo_chain_send(struct halo_chain *chain, const struct halo_job *job, struct halo_error *error)
{
    return sequencer_send(&chain->newest->sequencer, job, error);
}

int halo_chain_receive(struct halo_chain *chain, struct halo_job *job, struct halo_error *error)
{
    int status = sequencer_receive(&chain->oldest->sequencer, job, error);
    close_spent_links(chain);
    return status;
}
