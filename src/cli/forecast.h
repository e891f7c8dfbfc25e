/* Whether a job is large enough to repay starting a GPU. */
#ifndef HALO_CLI_FORECAST_H
#define HALO_CLI_FORECAST_H

#include <libavformat/avformat.h>

#include "cli/options.h"
#include "halo.h"

/* Times the filters on the CPU, on a small frame. True if in doubt. */
bool forecast_favours_gpu(const struct options *options, const struct halo_filters *filters,
                          const AVFormatContext *catalog);

#endif
