/* All that `compare` has to say about two sides. The arena owns everything. */
#pragma once

#include "compare/differences.h"
#include "findings/finding.h"
#include "repeat/experiment.h"

typedef struct {
    const Contrast *cause;
    const Package *a, *b; /* NULL where the typical run did not import it */
} ComparedPackage;

typedef struct {
    const Comparison *comparison;
    Stop stop;
    Findings findings; /* those of the slower side that the other side lacks */
    Differences differences;
    Strings warnings;
    int64_t limit_ns; /* of --fail-above, or UNKNOWN */
    bool exceeded;
    /* The finding, if most of the difference is that only the slower side waited for storage. The
     * phases then say where it waited, not why. */
    const Finding *storage;
    int64_t loader_ns;         /* the difference in ld.so, in all the programs of the wait */
    int64_t loader_waiting_ns; /* the part of that which was waiting for storage */
    Blame loader_blame;
    ARRAY(ComparedPackage) packages; /* in the comparison's order */
    const ComparedPackage *package;  /* the one that explains most, if Python's imports matter */
} Account;

Account account_make(Arena *arena, const Experiment *experiment, Threshold threshold);
