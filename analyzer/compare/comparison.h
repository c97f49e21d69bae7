/* Two sides' waits, lined up by phase and owner. A is the baseline, and a difference is B
 * less A. The arena owns everything. */
#pragma once

#include "compare/ends.h"
#include "compare/side.h"

typedef enum {
    BLAME_NONE,
    BLAME_PART,
    BLAME_MOST
} Blame;

typedef struct {
    Phase phase;
    Owner owner;   /* with B's name for it, if B has this owner */
    Estimate a, b; /* medians; NO_ESTIMATE on a side where it could not be seen */
    Estimate delta;
    bool estimated;
    bool has_others;           /* the owner has most of the difference, and not all */
    bool only_in_a, only_in_b; /* the other side did not load the library */
} Contrast;

typedef ARRAY(Contrast) Contrasts;

typedef struct {
    const Side *a, *b;
    Ends ends;
    Judgement verdict;
    Contrast whole;
    /* The difference in the rest of the run, where work shows that was only put off or that the
     * wait leaves out. It matters if it is statistically significant, and large beside the wait and
     * the wait's difference. */
    Estimate after;
    bool after_matters;
    Contrast loader, imports; /* all of ld.so's phases together, and all of Python's */
    int64_t other_loaders_ns; /* the difference in ld.so within scripts and child processes */
    /* These lists are sorted by the size of the difference, whatever its sign. With one run a side,
     * `causes` and `phases` each add up to the whole. Medians need not. */
    Contrasts causes;
    Contrasts phases; /* `owner` is the one with most of the phase's difference, if there is one */
    Contrasts packages; /* all that was done to import each, whatever its phase */
    Strings notes;
} Comparison;

/* Of --fail-above: a time, or a share of A's wait. */
typedef struct {
    bool given;
    int64_t ns, parts_per_million;
} Threshold;

/* What a series of runs is meant to find out. */
typedef struct {
    Threshold threshold;
    int width_percent; /* the widest interval that will do, as a share of the difference */
    bool wants_cause;  /* the width applies to the leading cause, and not to the whole */
} Question;

/* Each side needs at least one run. `risk` is one of the RISK_ constants in statistics.h. */
Comparison comparison_make(Arena *arena, const Side *a, const Side *b, double risk);
/* The phase that explains most of the difference, or `loader` or `imports` if those explain more.
 * NULL if none points the same way as the whole. */
const Contrast *comparison_leader(const Comparison *comparison);
/* Whether the interval of the difference excludes zero. Also true if there are too few runs for an
 * interval. */
bool comparison_is_clear_of_chance(const Contrast *cause);
/* How far a part of the difference accounts for it. */
Blame comparison_blame(const Comparison *comparison, int64_t part_ns);
/* Whether more runs would add little. */
bool comparison_is_settled(const Comparison *comparison, const Question *question);
/* UNKNOWN if no threshold was given. */
int64_t comparison_limit_ns(const Comparison *comparison, Threshold threshold);
/* Whether B is slower than A by more than the threshold, and not just by chance. */
bool comparison_exceeds(const Comparison *comparison, Threshold threshold);
