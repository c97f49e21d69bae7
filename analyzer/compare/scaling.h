/* Two jobs lined up phase by phase over all their ranks, to show what grows with the rank count. A
 * single process counts as a job of one. The arena owns everything. */
#pragma once

#include "job/job.h"
#include "load/run.h"

typedef struct {
    Phase phase;
    bool after_startup;
    const char *call; /* set for a call, which has no phase */
    Spread a, b;
    int64_t delta_ns; /* of the medians, B less A */
    /* The time goes as the rank count to this power. NAN if the counts are equal or a time is 0. */
    double exponent;
} Growth;

typedef ARRAY(Growth) Growths; /* by the size of the difference */

typedef struct {
    const Job *a, *b;
    int64_t a_ranks, b_ranks;
    Growths phases, calls;
    /* The phase and the call that grow most in the larger job; NULL if the growth is only noise. */
    const Growth *growing_phase, *growing_call;
} Scaling;

/* NULL unless one of them is a parallel job. */
const Scaling *scaling_make(Arena *arena, const Run *a, const Run *b);
