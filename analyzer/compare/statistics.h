/* Medians, differences and their confidence intervals. They go by ranks alone, so they assume no
 * shape of the noise, and a run that was disturbed counts no more than any other. */
#pragma once

#include "base/array.h"
#include "base/figure.h"

enum {
    MOST_RUNS = 1000, /* on each side; up to this, the risks below add up to under 5% */
    RUNS_FOR_INTERVAL = 5
};

/* The chance that an interval misses the truth. A series is tested at several interim points (early
 * looks) and once at its end, so the risks of those tests add up. */
#define RISK_IN_ALL 0.05
#define RISK_AT_EARLY_LOOK 0.0025
#define RISK_AT_END 0.01

typedef enum {
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_SAME,
    VERDICT_UNCLEAR
} Judgement;

typedef ARRAY(int64_t) Series;

typedef struct {
    int64_t value;
    int64_t low, high; /* UNKNOWN where there are too few runs for an interval */
} Estimate;

#define NO_ESTIMATE ((Estimate){UNKNOWN, UNKNOWN, UNKNOWN})

/* These three sort their series. An empty one gives NO_ESTIMATE, or `unclear`. */
Estimate statistics_median(Series *series);
/* B less A: the median over all pairs (Hodges-Lehmann), with the Mann-Whitney interval. */
Estimate statistics_shift(Series *a, Series *b, double risk);
Judgement statistics_judge(Series *a, Series *b, Estimate shift);
/* B less A for runs that were made in rounds, one of each: the median of the averages of the
 * rounds' differences, with Wilcoxon's signed-rank interval. Drift cancels, but one disturbed run
 * spoils its whole round, so this gives NO_ESTIMATE until there are enough. */
Estimate statistics_paired_shift(const Series *a, const Series *b, double risk);

/* Whether a series may be judged after this many rounds, before its end. */
bool statistics_is_early_look(size_t rounds);
/* A difference this small, in a start-up of this length, counts as none. */
int64_t statistics_negligible_ns(int64_t base_ns);

static inline bool estimate_excludes(Estimate estimate, int64_t value)
{
    return known(estimate.low) && (estimate.low > value || estimate.high < value);
}

static inline bool verdict_is_decided(Judgement verdict)
{
    return verdict == VERDICT_SLOWER || verdict == VERDICT_FASTER;
}

const char *verdict_name(Judgement verdict);
