/* With more ranks than CPUs, MPI gives its CPU away after each poll. A waiting rank then runs for
 * microseconds at a time, too little for perf ever to take its stack. A rank that has work to do
 * keeps the CPU for a whole time slice whenever it gets one. */
#include "model/samples/yielding.h"

#include "model/tree/tree.h"

enum {
    TIME_SLICE_NS = MILLISECOND / 2, /* Linux gives at least 0.7 ms */
    LEAST_TURNS = 4,
    MOST_CPU_PERCENT = 5,
    LEAST_CALL_PERCENT = 25
};

static bool may_be_yielding(const Moment *moment)
{
    return moment->observation && !moment->program && known(moment->node->rank) &&
           moment->node->progress &&
           (phase_is(moment->phase, TRAIT_ON_CPU) || moment->phase == PHASE_RANK_WAIT) &&
           moment_ns(moment) - moment->queued_ns < TIME_SLICE_NS;
}

static void mark_stretch(const Moments *stretch)
{
    Owner call = {0};
    int64_t turns = 0, cpu_ns = 0, ns = 0, call_ns = 0;
    ARRAY_EACH (moment, stretch) {
        if (moment->phase == PHASE_RANK_WAIT &&
            (!call.kind || owner_equal(&call, &moment->owner))) {
            call = moment->owner;
            call_ns += moment_ns(moment);
        }
        turns += moment->queued_ns > 0;
        cpu_ns += moment_ns(moment) - moment->queued_ns;
        ns += moment_ns(moment);
    }
    if (turns < LEAST_TURNS || cpu_ns > figure_share(ns, MOST_CPU_PERCENT, 100))
        return;
    /* A stack at the stretch's very end may be that of the next call. */
    if (call_ns < figure_share(ns, LEAST_CALL_PERCENT, 100))
        call = (Owner){OWNER_FUNCTION, "MPI", NULL};
    ARRAY_EACH (moment, stretch) {
        moment->owner = moment->phase == PHASE_RANK_WAIT ? moment->owner : call;
        moment->phase = PHASE_RANK_WAIT;
    }
}

void yielding_mark(const Moments *moments)
{
    for (size_t first = 0, end; first < moments->count; first = end + 1) {
        for (end = first; end < moments->count && may_be_yielding(&moments->items[end]);)
            end++;
        mark_stretch(&(Moments){moments->items + first, end - first, 0});
    }
}
