#include "core/storage.h"

#include <libavutil/common.h>

enum {
    ALIGNMENT = 64,
    REUSABLE_PLACES = 64,
};

struct place {
    size_t offset, size;
    int busy_until;
};

static int moment_of(struct storage_params params, int pass)
{
    return params.moments ? params.moments[pass] : pass;
}

static int last_use(const struct plan *plan, struct storage_params params, int plane)
{
    int producer = plan->planes[plane].producer, last = moment_of(params, producer);
    for (int p = producer + 1; p < plan->pass_count; p++)
        for (int i = 0; i < plan->passes[p].input_count; i++)
            if (plan->passes[p].inputs[i] == plane)
                last = FFMAX(last, moment_of(params, p));
    return last;
}

size_t storage_place(const struct plan *plan, struct storage_params params,
                     struct placement *placements)
{
    struct place places[REUSABLE_PLACES];
    int place_count = 0;
    size_t total = 0;

    for (int i = 0; i < plan->plane_count; i++) {
        const struct plane *plane = &plan->planes[i];
        if (plane->home != PLANE_SCRATCH || plane->producer < 0 ||
            (params.wanted && !params.wanted[i]))
            continue;
        int row_bytes = plane->width * sample_size(plane->samples.type) + params.spare_bytes;
        size_t pitch = FFALIGN(row_bytes, ALIGNMENT), size = pitch * plane->height;
        placements[i] = (struct placement){ .offset = total, .pitch = pitch, .slot_bytes = size };

        /* Only floats share: other bytes may read as NaN, which a zero weight does not hide. */
        if (plane->slots > 1 || plane->samples.type != SAMPLE_F32) {
            total += size * plane->slots;
            continue;
        }
        int born = moment_of(params, plane->producer), p = 0;
        while (p < place_count && (places[p].busy_until >= born || places[p].size < size))
            p++;
        if (p == place_count) {
            if (place_count < REUSABLE_PLACES)
                place_count++;
            p = place_count - 1;
            places[p] = (struct place){ .offset = total, .size = size };
            total += size;
        }
        placements[i].offset = places[p].offset;
        places[p].busy_until = last_use(plan, params, i);
    }
    return total;
}
