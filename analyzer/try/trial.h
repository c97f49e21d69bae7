/* Records a command, and measures each cure of its findings against it, then those that worked
 * together. The session's arena owns everything. */
#pragma once

#include "findings/verdict.h"
#include "try/cure.h"

typedef enum {
    TRIAL_CURED,        /* there is advice */
    TRIAL_PREDICTED,    /* there is advice for a cold node, which cannot be timed: see server.h */
    TRIAL_CACHE_FILLED, /* no advice, but the first run filled a cache that the command keeps */
    TRIAL_UNCLEAR,      /* a cure saved much of what was predicted, but perhaps by chance */
    TRIAL_NO_GAIN,      /* cures were tried in vain */
    TRIAL_NO_CURE,      /* there was none to try */
    TRIAL_NOTHING_TO_FIX
} TrialVerdict;

typedef struct {
    TrialVerdict verdict;
    const Side *as_is;
    Verdict report; /* what a report on its typical run would lead with */
    Cures cures;
    Cure together; /* of those that worked, if several did */
    size_t together_count;
    const Cure *advice;    /* `together`, or the best one alone; NULL if none worked */
    const Cure *filled;    /* the cache that saves most, of those that are in place; or NULL */
    const Cure *promising; /* the best of the unclear ones, or NULL */
    Findings others;       /* that have no cure to try */
    Strings warnings, notes;
} Trial;

bool trial_of_cures(const Session *session, Benchmark *command, Trial *trial, Error *error);
