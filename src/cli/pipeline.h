/* Wires the stages together, and runs them to the end.
 *
 *   read ─packets─▶ decode ─decoded─▶ filter ─filtered─▶ write
 *    ▲ │                         ▲      └─────shown────▶ viewer, on the main thread
 *    │ └─────────sound───────────┼─────────────────────▶   │
 *    └───────────seeks───────────┴──────new filters────────┘
 *
 * With a file, a full queue makes its producer wait. With a live source it drops its oldest frame:
 * at once if frames are only watched, and after a few seconds' worth if they are recorded. */
#ifndef HALO_CLI_PIPELINE_H
#define HALO_CLI_PIPELINE_H

#include "cli/job.h"
#include "cli/stats.h"

/* Closes the job's sinks. Returns AVERROR_EXIT if a job that had an end was interrupted. */
int pipeline_run(struct job *job, struct stats *stats);

#endif
