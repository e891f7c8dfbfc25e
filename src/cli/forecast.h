/* How large a job is, and whether it is large enough to repay starting a GPU. */
#ifndef HALO_CLI_FORECAST_H
#define HALO_CLI_FORECAST_H

#include <libavformat/avformat.h>

#include "cli/options.h"
#include "halo.h"

/* About how many frames the job has; INFINITY if it has no known end. */
double forecast_frames(const struct options *options, const AVFormatContext *catalog);

/* Times the filters on the CPU, on a small frame. True if in doubt. */
bool forecast_favours_gpu(const struct options *options, const struct halo_filters *filters,
                          const AVFormatContext *catalog, bool with_nvdec);

#endif
