/* Two processes' start-ups, lined up by phase and library. A is the baseline, and a difference is B
 * less A. The arena owns everything. */
#pragma once

#include "model/process.h"

typedef enum {
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_SAME,
    VERDICT_UNCLEAR
} Verdict;

typedef enum {
    BLAME_NONE,
    BLAME_PART,
    BLAME_MOST
} Blame;

typedef struct {
    Phase phase;
    const Library *library; /* B's if it has it, or else A's; may be NULL */
    int64_t a_ns, b_ns;     /* UNKNOWN on a side where it could not be seen */
    int64_t delta_ns;
    bool estimated;
    bool only_in_a, only_in_b; /* the other side did not load the library */
} Cause;

typedef ARRAY(Cause) Causes;

typedef struct {
    const Process *a, *b;
    Verdict verdict;
    int64_t a_ns, b_ns, delta_ns;
    /* Both lists are sorted by size, whatever the sign, and each adds up to delta_ns. */
    Causes causes;
    Causes phases; /* `library` is the one with most of the phase's difference, if there is one */
    int64_t loader_delta_ns;
    Blame loader_blame;
    Strings notes;
} Comparison;

Comparison comparison_make(Arena *arena, const Process *a, const Process *b);
const char *verdict_name(Verdict verdict);
