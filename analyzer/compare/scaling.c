#include "compare/scaling.h"
#include "load/ranks.h"

#include <math.h>

enum {
    LEAST_GROWTH_NS = 10 * MILLISECOND,
    LEAST_GROWTH_PERCENT = 25
};

static const Job *job_of(Arena *arena, const Run *run)
{
    return run->job ? run->job : ranks_job_of_one(arena, run);
}

static void add_growth(Arena *arena, const Scaling *scaling, Growths *list, Growth growth)
{
    int64_t a_ns = growth.a.median_ns, b_ns = growth.b.median_ns;
    if (!known(a_ns) || !known(b_ns) || (!growth.a.max_ns && !growth.b.max_ns))
        return;
    growth.delta_ns = b_ns - a_ns;
    growth.exponent = a_ns && b_ns && scaling->a_ranks != scaling->b_ranks
                          ? log((double)b_ns / (double)a_ns) /
                                log((double)scaling->b_ranks / (double)scaling->a_ranks)
                          : NAN;
    *ARRAY_PUSH(arena, list) = growth;
}

static int by_size(const void *left, const void *right)
{
    const Growth *a = left, *b = right;
    if (llabs(a->delta_ns) != llabs(b->delta_ns))
        return ORDER(llabs(b->delta_ns), llabs(a->delta_ns));
    return a->call ? strcmp(a->call, b->call)
                   : ORDER(2 * a->phase + a->after_startup, 2 * b->phase + b->after_startup);
}

static const Growth *most_grown(const Scaling *scaling, const Growths *list)
{
    int direction = ORDER(scaling->b_ranks, scaling->a_ranks);
    ARRAY_EACH (growth, list) {
        int64_t base_ns = smaller(growth->a.median_ns, growth->b.median_ns);
        if ((growth->call || growth->phase != PHASE_FIRSTCALL) &&
            growth->delta_ns * direction >=
                larger(LEAST_GROWTH_NS, figure_share(base_ns, LEAST_GROWTH_PERCENT, 100)))
            return growth;
    }
    return NULL;
}

static int64_t rank_count(const Job *job)
{
    return larger(job->size, (int64_t)job->ranks.count);
}

const Scaling *scaling_make(Arena *arena, const Run *a, const Run *b)
{
    if (!a->job && !b->job)
        return NULL;
    Scaling *scaling = ARENA_NEW(arena, Scaling);
    const Job *left = scaling->a = job_of(arena, a), *right = scaling->b = job_of(arena, b);
    scaling->a_ranks = rank_count(left);
    scaling->b_ranks = rank_count(right);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        add_growth(arena, scaling, &scaling->phases,
                   (Growth){phase, .a = left->phases[phase], .b = right->phases[phase]});

        add_growth(arena, scaling, &scaling->phases,
                   (Growth){phase, true, .a = left->later[phase], .b = right->later[phase]});
    }
    ARRAY_EACH (call, &right->calls) {
        const JobCost *other = job_find_cost(&left->calls, call->name);
        if (other)
            add_growth(arena, scaling, &scaling->calls,
                       (Growth){.call = call->name, .a = other->time, .b = call->time});
    }
    ARRAY_SORT(&scaling->phases, by_size);
    ARRAY_SORT(&scaling->calls, by_size);
    scaling->growing_phase = most_grown(scaling, &scaling->phases);
    scaling->growing_call = most_grown(scaling, &scaling->calls);
    return scaling;
}
