/* Records a command, and measures each cure of its findings against it, then those that worked
 * together. The session's arena owns everything. */
#pragma once

#include "try/cure.h"

typedef struct {
    const Side *as_is;
    Cures cures;
    Cure together; /* of those that worked, if any did */
    size_t together_count;
    const Cure *advice; /* `together`, or if that failed the best one alone; NULL if none worked */
    Findings others;    /* that have no cure to try */
    Strings warnings, notes;
} Trial;

bool trial_of_cures(const Session *session, Contender *command, Trial *trial, Error *error);

static inline bool cure_worked(const Cure *cure)
{
    return cure->verdict == VERDICT_FASTER;
}
