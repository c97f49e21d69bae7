/* Runs warmed-up commands in turns until it is clear how each compares with a baseline. They share
 * the baseline's runs. The session's arena owns the results. */
#pragma once

#include "compare/comparison.h"
#include "repeat/benchmark.h"

typedef struct {
    Question question;
    /* No round begins after this long. Without --time-limit it is stretched, up to a point, to get
     * the runs that an interval needs. */
    int64_t allowance_ns;
    int64_t afterwards_ns; /* how long the session may go on after this series */
    bool b_must_not_fail;  /* one failure of B ends its experiment, if A has had none */
} Plan;

typedef enum {
    STOP_STORED, /* nothing was run */
    STOP_CLEAR,
    STOP_RUNS,
    STOP_TIME_LIMIT
} Stop;

typedef struct {
    Benchmark *b; /* the caller sets this, and zeroes the rest */
    bool is_over;
    size_t judged_pairs;
    Attempt result; /* ATTEMPT_COUNTED if there is a comparison, for which one round is enough */
    Comparison comparison;
    Stop stop;
    Strings warnings;
    const Benchmark *failed; /* after ATTEMPT_FAILED: which, and how */
    const char *failure;
} Experiment;

typedef ARRAY(Experiment) Experiments;

/* Runs that `a` has had already take the place of its first rounds. Fails only on an interrupt, or
 * on trouble of firstcall's own. */
bool experiments_run(const Session *session, const Plan *plan, Benchmark *a,
                     const Experiments *experiments, Error *error);
/* The longest that a series can take, if each round takes `round_ns`. */
int64_t experiments_most_ns(const Session *session, int64_t allowance_ns, int64_t round_ns);
