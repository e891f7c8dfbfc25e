/* The reference: the rules of docs/filters.md in plain float64, sharing no code with halo. */
#ifndef HALO_TESTS_VOLUME_H
#define HALO_TESTS_VOLUME_H

/* One component of a clip, or of one field of it, less its zero point. */
struct volume {
    double *values;
    int width, height, frames;
    char component;       /* one of "yuva" */
    int shift_x, shift_y; /* a field adds one */
    int field;            /* -1 for whole frames */
    double level;         /* one 8-bit level */
    const char *border;
};

/* Weights in reading order, centred on width / 2, height / 2 and frames / 2. */
struct weights {
    double *values;
    int width, height, frames;
};

#define FOR_EACH_SAMPLE(volume, x, y, t)                                                           \
    for (int(t) = 0; (t) < (volume)->frames; (t)++)                                                \
        for (int(y) = 0; (y) < (volume)->height; (y)++)                                            \
            for (int(x) = 0; (x) < (volume)->width; (x)++)

struct volume volume_copy(const struct volume *volume);
double *volume_cell(const struct volume *volume, int x, int y, int t);

/* Any coordinates, by the volume's border in space and by repetition in time. */
double volume_at(const struct volume *volume, int x, int y, int t);

/* Folds the weights for the volume's subsampling first. */
void volume_correlate(struct volume *volume, struct weights weights, double scale, double bias);
void volume_gaussian(struct volume *volume, double sigma_x, double sigma_y);
void volume_box(struct volume *volume, int width, int height, int frames);

/* 1 / sum, or 1 for weights that sum to nearly nothing. */
double weights_scale(struct weights weights);

#endif
