/* A job's findings: those about the job as a whole, and those of the other rules, which are run on
 * a sample of the ranks and reported once each. Findings live in the arena. */
#pragma once

#include "findings/job/sample.h"
#include "findings/review.h"
#include "load/run.h"

enum {
    JOB_RANKS_EXAMINED = 64
};

/* Both kinds, costliest first. `wait` is that of the rank that sets the pace. The rules of a single
 * process run on at most `most` ranks. */
Findings job_findings(Arena *arena, const Job *job, const Wait *wait, size_t most);
/* Those if the run is a job, or else its subject's, whose files must have been attached. */
Findings run_findings(Arena *arena, const Run *run);
