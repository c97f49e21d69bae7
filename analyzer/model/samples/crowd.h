/* Who else wanted the CPUs that a thread was waiting for. */
#pragma once

#include "model/samples/sampled.h"

typedef struct {
    const SampledCpus *cpus; /* what the waiting thread was allowed; NULL if that was not noted */
    int64_t threads, processes; /* of the command, at work on those CPUs at once; at least 1 */
    int64_t machine_ready;      /* the whole machine's threads that were running or ready to */
} Crowd;

/* Each moment must be queued throughout, and have an observation. The figures are the median over
 * several points in that time. */
Crowd crowd_during(const Sampled *sampled, const Moments *queued);
