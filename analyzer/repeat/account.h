/* All that `compare` has to say about two sides. The arena owns everything. */
#pragma once

#include "compare/differences.h"
#include "repeat/experiment.h"
#include "rules/finding.h"

typedef struct {
    const Comparison *comparison;
    Stop stop;
    Findings findings; /* those of the slower side that the other side lacks */
    Differences differences;
    Strings warnings;
    int64_t limit_ns; /* of --fail-above, or UNKNOWN */
    bool exceeded;
} Account;

Account account_make(Arena *arena, const Experiment *experiment, Threshold threshold);
