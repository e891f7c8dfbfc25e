#include "io/output/part_set.h"

#include "io/report.h"

enum {
    MISSING_TO_NAME = 20
};

static const char *const differences[TRAIT_COUNT] = {
    [TRAIT_VERSION] = "another version of halo",
    [TRAIT_SOURCE] = "another source",
    [TRAIT_CHAIN] = "another chain, kernel file, mask or --ingest",
    [TRAIT_SPAN] = "another --start, --duration or --frames",
    [TRAIT_OUTPUT] = "other encoder or output settings",
    [TRAIT_STREAM_HEADER] = "an encoder that is set up differently (another container or version)",
};

/* Returns nullptr for parts of one job. */
static const char *difference(const struct part *a, const struct part *b)
{
    for (int trait = 0; trait < TRAIT_COUNT; trait++)
        if (memcmp(a->digests[trait], b->digests[trait], DIGEST_SIZE) != 0)
            return differences[trait];
    return a->count == b->count ? nullptr : "another number of parts";
}

/* Boyer and Moore's vote, so that the odd one out gets the blame. */
static const struct part_file *find_majority(const struct part_set *set)
{
    const struct part_file *leader = set->files;
    for (int i = 0, lead = 0; i < set->count; i++) {
        leader = lead ? leader : &set->files[i];
        lead += difference(&leader->part, &set->files[i].part) ? -1 : 1;
    }
    return leader;
}

static int refuse_foreign(const struct part_set *set)
{
    const struct part_file *usual = find_majority(set);
    for (const struct part_file *file = set->files; file < set->files + set->count; file++) {
        const char *found = difference(&file->part, &usual->part);
        if (found)
            return fail(AVERROR_INVALIDDATA,
                        "%s does not belong with %s: it was made with %s; leave it out, or make "
                        "it again",
                        file->name, usual->name, found);
    }
    return 0;
}

static int refuse_repeated(const struct part_set *set)
{
    for (const struct part_file *file = set->files + 1; file < set->files + set->count; file++)
        if (file->part.number == file[-1].part.number)
            return fail(AVERROR_INVALIDDATA, "%s and %s are both part %d/%d; name it once",
                        file[-1].name, file->name, file->part.number, file->part.count);
    return 0;
}

static int refuse_missing(const struct part_set *set)
{
    int total = set->files->part.count, missing = total - set->count;
    if (!missing)
        return 0;
    AVBPrint list;
    av_bprint_init(&list, 0, AV_BPRINT_SIZE_AUTOMATIC);
    for (int number = 1, present = 0; number <= total; number++)
        if (present < set->count && set->files[present].part.number == number)
            present++;
        else if (number - present <= MISSING_TO_NAME)
            list_add(&list, "%d/%d", number, total);
    if (missing > MISSING_TO_NAME)
        list_add(&list, "and %d more", missing - MISSING_TO_NAME);
    return fail(AVERROR(ENOENT), "%s %s %s missing; make %s with --part",
                missing > 1 ? "parts" : "part", list.str, missing > 1 ? "are" : "is",
                missing > 1 ? "them" : "it");
}

/* Each part reaches its slice by seeking, and where times are broken two can come out at different
 * frames. Around damage that is to be expected, and it is reported as damage. */
static int refuse_gaps(const struct part_set *set)
{
    for (const struct part_file *file = set->files + 1; file < set->files + set->count; file++)
        if (file->part.first_frame != file[-1].part.next_frame && !file->part.source_damaged &&
            !file[-1].part.source_damaged)
            return fail(AVERROR_INVALIDDATA,
                        "%s does not begin where %s ends, since the source's times or key frames "
                        "are unreliable; run this job in one piece",
                        file->name, file[-1].name);
    return 0;
}

static int by_number(const void *a, const void *b)
{
    return ((const struct part_file *)a)->part.number - ((const struct part_file *)b)->part.number;
}

static int add(struct part_set *set, const char *name)
{
    /* A pattern that matches the parts also matches what a killed run has left. */
    if (is_partial_name(name)) {
        note("%s is left over from a run that did not finish; it can be deleted", name);
        return 0;
    }
    struct part_file *file = &set->files[set->count++];
    AVIOContext *io = nullptr;
    int err = part_open(&file->part, &io, file->name = name);
    avio_closep(&io);
    return err;
}

int part_set_open(struct part_set *set, const char *const *names, int count)
{
    *set = (struct part_set){ .files = av_calloc(count, sizeof *set->files) };
    int err = set->files ? 0 : AVERROR(ENOMEM);
    for (int i = 0; i < count && err >= 0; i++)
        err = add(set, names[i]);
    if (err < 0)
        return err;
    if (!set->count)
        return fail(AVERROR(ENOENT), "none of these is a finished part; make them with --part");
    qsort(set->files, set->count, sizeof *set->files, by_number);
    if ((err = refuse_foreign(set)) < 0 || (err = refuse_repeated(set)) < 0 ||
        (err = refuse_missing(set)) < 0)
        return err;
    return refuse_gaps(set);
}

void part_set_close(struct part_set *set)
{
    av_freep(&set->files);
}
