#include "model/process/build.h"

/* The totals, as far as the spans alone show them. */
static void add_span(TraceEntry *seen, const Span *span)
{
    int64_t *totals = seen->totals;
    totals[CALLS_MADE]++;
    if (span->open || (span->flags & SPAN_END_UNSEEN && span->end_ns == span->start_ns))
        return;
    totals[CALLS_FAILED] += span->status != 0;
    if (span->flags & SPAN_FIRST) {
        seen->first_ns = span->net_ns;
        return;
    }
    totals[CALLS_TIMED]++;
    figure_add(&totals[CALLS_TIMED_NS], span->net_ns);
    totals[CALLS_LONGEST_NS] = larger(totals[CALLS_LONGEST_NS], span->net_ns);
}

/* A process that was killed has spans that are newer than its last totals. */
static void fill(Call *call, const TraceEntry *entry, const TraceEntry *seen)
{
    const int64_t *totals =
        seen->totals[CALLS_TIMED] > entry->totals[CALLS_TIMED] ? seen->totals : entry->totals;
    int64_t timed = totals[CALLS_TIMED], later_ns = timed ? totals[CALLS_TIMED_NS] : UNKNOWN;
    call->entry = entry;
    call->name = entry->name;
    call->count = larger(entry->totals[CALLS_MADE], seen->totals[CALLS_MADE]);
    call->errors = larger(entry->totals[CALLS_FAILED], seen->totals[CALLS_FAILED]);
    call->first_ns = known(entry->first_ns) ? entry->first_ns : seen->first_ns;
    call->later_mean_ns = timed ? later_ns / timed : UNKNOWN;
    call->max_ns = larger(call->first_ns, timed ? totals[CALLS_LONGEST_NS] : UNKNOWN);
    call->estimated = timed + known(call->first_ns) < call->count;
    /* The calls that were timed stand for the others, except among the dl calls, where those that
     * cannot be timed are of another kind. */
    if (timed && timed < call->count - 1 && entry->api != API_LOADER) {
        if (totals[CALLS_UNTIMED_NS]) {
            figure_add(&later_ns, totals[CALLS_UNTIMED_NS] - 1);
            call->later_mean_ns = later_ns / (call->count - 1);
        } else { /* version 1 has no estimate of its own */
            later_ns = smaller(figure_share(later_ns, call->count - 1, timed), INT64_C(1) << 52);
        }
    }
    call->total_ns = call->first_ns;
    figure_add(&call->total_ns, later_ns);
}

static int by_total(const void *left, const void *right)
{
    const Call *a = left, *b = right;
    return a->total_ns != b->total_ns ? ORDER(b->total_ns, a->total_ns) : strcmp(a->name, b->name);
}

void build_calls(Arena *arena, Process *process)
{
    const Trace *trace = process->trace;
    size_t count = trace->entries.count;
    TraceEntry *seen = arena_alloc(arena, count, sizeof *seen);
    Call *calls = process->calls.items = arena_alloc(arena, count, sizeof *calls);
    process->calls.capacity = count;
    for (size_t i = 0; i < count; i++)
        seen[i].first_ns = UNKNOWN;
    ARRAY_EACH (each, &trace->spans) {
        const Span *span = *each;
        if (!span->entry)
            continue;
        add_span(&seen[span->entry->index], span);
        if (span->flags & SPAN_FIRST)
            calls[span->entry->index].first = span;
    }
    for (size_t i = 0; i < count; i++) {
        fill(&calls[i], trace->entries.items[i], &seen[i]);
        if (calls[i].entry->api != API_PROCESS)
            calls[process->calls.count++] = calls[i];
    }
    ARRAY_SORT(&process->calls, by_total);
}
