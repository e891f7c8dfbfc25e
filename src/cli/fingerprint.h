/* What tells the parts of one job from those of another. Files count by their contents and not by
 * their names, which may differ between machines, and are private. */
#ifndef HALO_CLI_FINGERPRINT_H
#define HALO_CLI_FINGERPRINT_H

#include "cli/job.h"

/* Sets the digests of the job's part, but for that of the stream's header. */
int fingerprint_job(struct job *job);

#endif
