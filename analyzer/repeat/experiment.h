/* Runs two warmed-up commands in turns until it is clear how they compare. The session's arena
 * owns the result, which points to the contenders' sides. */
#pragma once

#include "compare/comparison.h"
#include "repeat/contender.h"

typedef struct {
    const char *title; /* for the progress line */
    Question question;
    /* No round begins after this long. Without --time-limit it is stretched, up to a point, to get
     * the runs that an interval needs. */
    int64_t allowance_ns;
    bool b_must_not_fail; /* one failure of B ends it, if A has had none */
} Plan;

typedef enum {
    STOP_STORED, /* nothing was run */
    STOP_CLEAR,
    STOP_RUNS,
    STOP_TIME_LIMIT
} Stop;

typedef struct {
    Comparison comparison;
    Stop stop;
    Strings warnings;
    const Contender *failed; /* after ATTEMPT_FAILED: which */
} Experiment;

/* ATTEMPT_COUNTED if there is a comparison, for which one round is enough. */
Attempt experiment_run(const Session *session, const Plan *plan, Contender *a, Contender *b,
                       Experiment *experiment, Error *error);
