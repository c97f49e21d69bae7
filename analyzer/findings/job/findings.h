/* A run's findings. A job's are those about the job as a whole, and those of the other rules, which
 * are run on a sample of the ranks and reported once each. Findings live in the arena. */
#pragma once

#include "findings/job/sample.h"
#include "findings/review.h"
#include "load/run.h"

enum {
    JOB_RANKS_EXAMINED = 64
};

/* Costliest first. Of a job, at most `most_ranks` are examined. */
Findings run_findings(Arena *arena, const Run *run, size_t most_ranks);
