#include "model/process/handles.h"

#include "model/process/devices.h"

const Span *handles_outermost_call(const Span *span, const TraceEntry *entry)
{
    const Span *found = NULL;
    for (; span; span = span->parent)
        found = span->entry == entry ? span : found;
    return found;
}

Handles handles_of(const Process *process, const Call *call)
{
    const Trace *trace = process->trace;
    Arena scratch = {0};
    bool *seen = arena_alloc(&scratch, trace->thread_ids.count, sizeof *seen);
    Handles handles = {.later_mean_ns = call->later_mean_ns};
    int64_t threads = 0, all = 0, outer = 0, later_ns = 0;
    ARRAY_EACH (each, &trace->spans) {
        const Span *span = *each;
        all += span->entry == call->entry;
        if (span != handles_outermost_call(span, call->entry))
            continue;
        handles.last = span;
        outer++;
        figure_add(&later_ns, span == call->first ? 0 : span->net_ns);
        threads += !seen[span->thread];
        seen[span->thread] = true;
    }
    int64_t devices = (int64_t)devices_of(&scratch, process).used.count;
    arena_free(&scratch);
    handles.needed = larger(larger(threads, devices), 1);
    handles.count = figure_share(call->count, outer, all);
    if (outer < all)
        handles.later_mean_ns = outer > 1 ? later_ns / (outer - 1) : UNKNOWN;
    return handles;
}
