#include "findings/job/queueing.h"

#include "findings/baselines.h"
#include "model/samples/sampled.h"

void queueing_set_aside(Review *review, const Wait *wait)
{
    Arena *scratch = review->scratch;
    const Process *process = review->process;
    ProcessTree *tree = ARENA_NEW(scratch, ProcessTree);
    if (process->launcher && process->launcher->samples)
        *ARRAY_PUSH(scratch, &tree->launchers) = process->launcher;
    else if (wait)
        tree->launchers = wait->tree->launchers;
    Sampled *sampled = sampled_open(scratch, tree);
    if (!sampled_any(sampled))
        return;
    Node node = {.host = process->host, .pid = process->trace->pid};
    Moments moments = {0};
    ARRAY_EACH (piece, &process->timeline)
        if (piece->start_ns < review->end_ns)
            *ARRAY_PUSH(scratch, &moments) =
                (Moment){piece->start_ns, piece->end_ns,        &node, process, piece,
                         piece->span,     .phase = piece->phase};
    moments = sampled_divide(sampled, &moments);
    int64_t queue_ns = 0, startup_ns = review->end_ns - process->origin_ns;
    ARRAY_EACH (moment, &moments)
        queue_ns += moment->phase == PHASE_NO_CPU ? moment->end_ns - moment->start_ns : 0;
    if (queue_ns < larger(LEAST_SAMPLED_NS, figure_share(startup_ns, LEAST_QUEUE_PERCENT, 100)))
        return;
    ARRAY_EACH (moment, &moments)
        if (moment->phase == PHASE_NO_CPU)
            review->balances[moment->piece - process->timeline.items].left_ns -=
                moment->end_ns - moment->start_ns;
}
