#include "compare/ends.h"

enum {
    /* The share of a side's runs that may have another kind of end, which a median ignores. */
    MOST_ODD_PERCENT = 25
};

/* The same loop is found by its MPI calls in one run and by its samples in another, so the two
 * signs count as one. */
static SteadySign kind_of(const Timing *timing)
{
    return timing->sign == SIGN_RANKS ? SIGN_TURNS : timing->sign;
}

static bool mostly_ends_by(const Side *side, SteadySign sign)
{
    size_t odd = 0;
    ARRAY_EACH (timing, &side->timings)
        odd += kind_of(timing) != sign;
    return 100 * odd <= MOST_ODD_PERCENT * side->timings.count;
}

static bool knows_whole_runs(const Side *side)
{
    ARRAY_EACH (timing, &side->timings)
        if (!known(timing->measures[MEASURE_AFTER]))
            return false;
    return true;
}

static const Side *with_whole_runs(Arena *arena, const Side *side)
{
    Side *whole = ARENA_NEW(arena, Side);
    *whole = *side;
    whole->timings = (__typeof__(whole->timings)){0};
    whole->counts_whole_run = true;
    ARRAY_EACH (timing, &side->timings) {
        Timing *copy = ARRAY_PUSH(arena, &whole->timings);
        *copy = *timing;
        copy->parts = timing->run_parts;
        figure_add(&copy->measures[MEASURE_WAIT], timing->measures[MEASURE_AFTER]);
        copy->measures[MEASURE_AFTER] = 0;
    }
    return whole;
}

Ends ends_align(Arena *arena, const Side **a, const Side **b)
{
    for (SteadySign sign = SIGN_NONE; sign <= SIGN_TURNS; sign++)
        if (mostly_ends_by(*a, sign) && mostly_ends_by(*b, sign))
            return ENDS_ALIKE;
    if (!knows_whole_runs(*a) || !knows_whole_runs(*b))
        return ENDS_UNLIKE;
    *a = with_whole_runs(arena, *a);
    *b = with_whole_runs(arena, *b);
    return ENDS_MOVED;
}
