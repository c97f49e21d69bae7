#include "findings/clues.h"

#include "base/text.h"
#include "findings/baselines.h"

enum {
    MOST_REQUESTERS = 3
};

const Span *clue_within(const Span *span, Role role)
{
    while (span && !span_is(span, role))
        span = span->parent;
    return span;
}

const char *clue_call_name(const Process *process, const Span *span)
{
    while (span->parent && span->parent->entry && span->parent->entry->api != API_LOADER)
        span = span->parent;
    const Site *site = span->stack ? process_site(process, span) : NULL;
    return site && site->runtime_call ? site->runtime_call : span->entry->name;
}

const Library *clue_caller(const Process *process, const Span *span)
{
    const Site *site = process_site(process, span);
    return site ? site->library : span ? process_library(process, span->caller) : NULL;
}

const char *clue_from(const Review *review, const Span *span)
{
    const Site *site = process_site(review->process, span);
    return site ? arena_printf(review->arena, " from %s", site_name(review->arena, site)) : "";
}

const char *clue_requesters(const Review *review, const Library *library)
{
    const char *text = NULL;
    for (int i = 0; i < MOST_REQUESTERS && (library = library->requester); i++)
        text = !text ? library->label
                     : arena_printf(review->arena, "%s, which %s loads", text, library->label);
    return text;
}

bool clue_is_active(const Process *process, const Library *library)
{
    ARRAY_EACH (piece, &process->timeline)
        if (piece->library == library && phase_is(piece->phase, TRAIT_USES_LIBRARY))
            return true;
    return library->kernels_launched > 0;
}

const Span *clue_jit_module(const Process *process, const Piece *piece)
{
    const Span *module = clue_within(piece->span, ROLE_MODULE);
    return module && process->span_phases[module->index] == PHASE_JIT ? module : NULL;
}

int64_t clue_driver_calls(const Process *process, Role role)
{
    int64_t count = 0;
    ARRAY_EACH (call, &process->calls)
        if (call->entry->api == API_DRIVER && call->entry->role == role)
            figure_add(&count, call->count);
    return count;
}

int64_t clue_wait_ns(const Call *call)
{
    const int64_t *totals = call->entry->totals;
    int64_t count = totals[CALLS_AFTER_LAUNCH], ns = totals[CALLS_AFTER_LAUNCH_NS];
    if (call->entry->api != API_DRIVER || count <= 0 || call->entry->role == ROLE_SYNC)
        return call->entry->api == API_DRIVER ? ns : 0;
    /* The calls that had nothing to wait for show what one costs by itself. */
    int64_t own_ns = figure_share(count, COPY_NS, 1);
    figure_add(&own_ns, figure_share(totals[CALLS_BYTES], count, call->count) / COPY_BYTES_PER_NS);
    if (call->count > count)
        own_ns =
            larger(own_ns, figure_share(or_zero(call->total_ns) - ns, count, call->count - count));
    return ns > own_ns ? ns - own_ns : 0;
}
