/* Steady work on a GPU. It cannot begin before the kernels that do the work have each been launched
 * once. From there it moves past any pause that does not come again, as after a model is built. */
#include "model/wait/steady.h"

enum {
    LEAST_REPEATS = 8,
    WORKING_PERCENT = 90, /* of all launches, which the kernels that do the work account for */
    /* A pause counts from this length, or from this share of the process's age. */
    LEAST_PAUSE_NS = 100 * MILLISECOND,
    LEAST_PAUSE_PERCENT = 3,
    /* A pause is part of the work if this many others are at least half as long, as between epochs
     * or while each new shape is compiled. */
    RECURRING_PAUSES = 2,
    /* No later pause matters once launches have gone on for this long, or for so many bursts. */
    SETTLED_NS = SECOND,
    SETTLED_BURSTS = 16
};

static bool is_first_launch(const Span *span)
{
    return span->amount == 1 && !span->open && span_is(span, ROLE_LAUNCH);
}

static int64_t least_pause_ns(const Process *process, int64_t at_ns)
{
    return larger(LEAST_PAUSE_NS,
                  figure_share(at_ns - process->origin_ns, LEAST_PAUSE_PERCENT, 100));
}

/* When half of the kernels, and those with nearly all launches, had been launched once. */
static int64_t kernels_known_ns(const Process *process)
{
    const Trace *trace = process->trace;
    int64_t all = 0, launches = 0, at_ns = process->startup_end_ns;
    size_t kernels = 0;
    ARRAY_EACH (kernel, &trace->kernels)
        figure_add(&all, (*kernel)->launches);
    ARRAY_EACH (each, &trace->spans) {
        const Span *span = *each;
        if (!is_first_launch(span) || (uint64_t)span->result - 1 >= trace->kernels.count)
            continue;
        at_ns = larger(at_ns, span->end_ns);
        figure_add(&launches, trace->kernels.items[span->result - 1]->launches);
        if (2 * ++kernels >= trace->kernels.count &&
            launches >= figure_share(all, WORKING_PERCENT, 100))
            break;
    }
    return at_ns;
}

/* The first pass goes on for as long as one first launch follows closely on another. */
static int64_t first_pass_end_ns(const Process *process, int64_t at_ns)
{
    ARRAY_EACH (span, &process->trace->spans)
        if (is_first_launch(*span) && (*span)->start_ns - at_ns < least_pause_ns(process, at_ns))
            at_ns = larger(at_ns, (*span)->end_ns);
    return at_ns;
}

static bool recurs(const Burst *first, const Burst *end, int64_t pause_ns)
{
    int count = 0;
    for (const Burst *burst = first + 1; burst < end && count <= RECURRING_PAUSES; burst++)
        count += burst->start_ns - burst[-1].end_ns >= pause_ns / 2;
    return count > RECURRING_PAUSES;
}

static int64_t pass_pauses(const Process *process, int64_t at_ns)
{
    const Bursts *bursts = &process->trace->bursts;
    const Burst *first = bursts->items, *end = first + bursts->count;
    int64_t busy_ns = 0;
    for (const Burst *burst = first; burst < end; burst++) {
        int64_t pause_ns = burst->start_ns - (burst > first ? burst[-1].end_ns : at_ns);
        if (burst->end_ns < at_ns) {
            first = burst + 1;
            continue;
        }
        if (pause_ns >= least_pause_ns(process, at_ns) && !recurs(first, end, pause_ns)) {
            at_ns = first_pass_end_ns(process, larger(at_ns, burst->start_ns));
            first = burst;
            busy_ns = 0;
        }
        busy_ns += larger(burst->end_ns - larger(burst->start_ns, at_ns), 0);
        if (busy_ns >= SETTLED_NS || burst - first >= SETTLED_BURSTS)
            break;
    }
    return at_ns;
}

/* A recording with no bursts shows no pauses, so the start includes all of its first launches and
 * compiling. */
static int64_t last_set_up_ns(const Process *process, int64_t at_ns)
{
    ARRAY_EACH (span, &process->trace->spans)
        if (is_first_launch(*span) || process->span_phases[(*span)->index] == PHASE_JIT)
            at_ns = larger(at_ns, (*span)->end_ns);
    return at_ns;
}

Steady steady_launches(const Process *process)
{
    const Trace *trace = process->trace;
    const Bursts *bursts = trace->bursts.count ? &trace->bursts : &trace->launch_totals;
    if (!bursts->count || !process->span_phases)
        return (Steady){0};
    int64_t at_ns = first_pass_end_ns(process, kernels_known_ns(process)), repeats = 0;
    at_ns = trace->bursts.count ? pass_pauses(process, at_ns) : last_set_up_ns(process, at_ns);
    int64_t counted_from_ns = INT64_MAX;
    ARRAY_EACH (burst, bursts) {
        if (burst->end_ns <= at_ns)
            continue;
        figure_add(&repeats, burst->launches);
        counted_from_ns = smaller(counted_from_ns, burst->start_ns);
    }
    ARRAY_EACH (span, &trace->spans)
        repeats -= is_first_launch(*span) && (*span)->result && (*span)->end_ns > counted_from_ns;
    return (Steady){repeats >= LEAST_REPEATS ? SIGN_LAUNCHES : SIGN_NONE, at_ns,
                    bursts->items[bursts->count - 1].end_ns, NULL};
}
