#include "base/text.h"
#include "model/process/build.h"

enum {
    /* Between two driver calls, a static runtime's own code takes less than this. */
    RUNTIME_GAP_NS = 2 * MILLISECOND,
    LONGEST_PREEMPTION_NS = 25 * MILLISECOND
};

static bool is_cuda_call(const Span *span)
{
    return span && span->entry &&
           (span->entry->api == API_DRIVER || span->entry->api == API_RUNTIME);
}

static bool is_work(const Span *span)
{
    return is_cuda_call(span) && span->entry->role >= ROLE_LAUNCH &&
           span->entry->role <= ROLE_COPY && !span->open && span->status == 0;
}

/* The first GPU work. Where a runtime call encloses the driver's, the runtime call is the one that
 * the program made. */
static const Span *first_work(const Trace *trace)
{
    const Span *first = NULL;
    ARRAY_EACH (span, &trace->spans)
        if (is_work(*span) && (!first || (*span)->end_ns < first->end_ns))
            first = *span;
    return first && is_work(first->parent) ? first->parent : first;
}

/* Libraries load the driver and ask its version in their constructors, without initialising it, so
 * such calls do not count. */
static bool could_initialise(const Span *span)
{
    return is_cuda_call(span) && !is_cuda_call(span->parent) && span->entry->role != ROLE_LOOKUP &&
           !text_ends_with(span->entry->name, "GetVersion");
}

static const Span *first_cuda_call(const Trace *trace)
{
    const Span *first = NULL, *any = NULL;
    ARRAY_EACH (span, &trace->spans) {
        if (could_initialise(*span) && (!first || (*span)->start_ns < first->start_ns))
            first = *span;
        any = !any && is_cuda_call(*span) && (*span)->start_ns > trace->main_ns ? *span : any;
    }
    return first ? first : any;
}

static bool is_beside(const Span *span, const Span *first)
{
    return span->thread == first->thread && span->parent == first->parent &&
           !span_is(span, ROLE_SLEEP);
}

/* Whether the program cannot have done much between two calls. A busy machine may have taken the
 * CPU away, so a longer gap is judged by its CPU time. */
static bool follows_at_once(const Trace *trace, const Span *before, const Span *after)
{
    int64_t gap_ns = after->start_ns - before->end_ns, cpu_ns = 0;
    if (gap_ns <= RUNTIME_GAP_NS || gap_ns > LONGEST_PREEMPTION_NS)
        return gap_ns <= RUNTIME_GAP_NS;
    ARRAY_EACH (slice, &trace->slices)
        if (slice->thread == before->thread && slice->start_ns >= before->end_ns &&
            slice->end_ns <= after->start_ns)
            figure_add(&cpu_ns,
                       known(slice->cpu_ns) ? slice->cpu_ns : slice->end_ns - slice->start_ns);
    return cpu_ns <= RUNTIME_GAP_NS;
}

/* A static runtime shows only as a burst of driver calls: it opens the driver, looks its functions
 * up, initialises it and, if the call needs one, makes a context. */
static void widen_to_static_runtime(const Trace *trace, FirstCall *call)
{
    const Span *first = call->span, *reached = first;
    for (size_t i = first->index; i--;) {
        const Span *span = trace->spans.items[i];
        if (!is_beside(span, first))
            continue;
        if (span->caller != first->caller || !follows_at_once(trace, span, reached))
            break;
        reached = span;
        if (span_is(span, ROLE_DLOPEN) &&
            text_starts_with(text_basename(span->text), "libcuda.so")) {
            call->start_ns = span->start_ns;
            call->static_runtime = true;
            break;
        }
    }
    reached = first;
    for (size_t i = first->index + 1; call->static_runtime && i < trace->spans.count; i++) {
        const Span *span = trace->spans.items[i];
        if (!is_beside(span, first))
            continue;
        if (!is_cuda_call(span) || !follows_at_once(trace, reached, span))
            break;
        reached = span;
        if (span_is(span, ROLE_CONTEXT)) {
            call->end_ns = span->end_ns;
            call->last = span;
            break;
        }
    }
}

static void end_at(Process *process, Ending ending, int64_t end_ns, const Span *span)
{
    process->ending = ending;
    process->startup_end_ns = end_ns;
    process->ending_span = span;
}

void build_milestones(Process *process)
{
    const Trace *trace = process->trace;
    FirstCall *call = &process->first_call;
    if ((call->span = call->last = first_cuda_call(trace))) {
        call->start_ns = call->span->start_ns;
        call->end_ns = call->span->end_ns;
        if (call->span->entry->api == API_DRIVER)
            widen_to_static_runtime(trace, call);
    }
    /* A forked child is in main from the start. */
    int64_t main_ns = trace->forked ? trace->start_ns : trace->main_ns;
    const Span *work = first_work(trace);
    bool stuck_in_cuda = false;
    ARRAY_EACH (span, &trace->spans)
        stuck_in_cuda |= is_cuda_call(*span) && (*span)->open && !process->complete;
    if (work && work->end_ns > main_ns && known(main_ns))
        end_at(process, ENDS_WITH_WORK, work->end_ns, work);
    else if (!known(main_ns) || (stuck_in_cuda && !work))
        end_at(process, ENDS_UNFINISHED, trace->last_ns, NULL);
    else if (call->span && !work && call->end_ns > main_ns)
        end_at(process, ENDS_WITH_FIRST_CALL, call->end_ns, call->last);
    else
        end_at(process, ENDS_AT_MAIN, main_ns, NULL);
}
