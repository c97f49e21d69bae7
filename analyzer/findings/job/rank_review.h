/* The findings of one rank of a job. They live in the arena. */
#pragma once

#include "findings/review.h"
#include "job/job.h"
#include "load/run.h"

typedef struct {
    Findings of_job; /* the job's findings that this rank was chosen to report */
    Findings own;    /* without the time that the job's findings count */
} RankFindings;

/* `run` is the job's, and `kept` must last as long as the findings. Both lists are empty if the
 * rank's file has gone. */
RankFindings rank_review(Arena *arena, const Run *run, SharedPids *kept, const Rank *rank);
/* A key that differs between the findings of one rank, and is equal for the same finding on
 * different ranks. */
const char *rank_finding_key(Arena *arena, const Findings *findings, const Finding *finding);
