/* The default end of start-up, as shim/record/window.h defines it. */
#include "model/wait/window.h"

#include <window.h> /* the shim's */

#include "base/text.h"
#include "model/process/program.h"

/* A pause this short is always bridged. A longer one is not if the GPU was at work in it. */
#define BRIEF_PAUSE_NS (250 * MILLISECOND)
#define SLOW_LOOKUP_NS MILLISECOND

enum {
    STEADY_LAUNCHES = 3,
    /* Of the pause, in CUDA calls. The queries that torch.compile makes as it traces are under 1%.
     */
    STEADY_PERCENT = 3
};

/* What has happened since the last set-up work. */
typedef struct {
    int64_t gpu_ns, child_ns, launches;
} Pause;

WindowEnd window_end_at_gpu_work(const Process *process)
{
    static const EndKind kinds[] = {[ENDS_WITH_WORK] = END_GPU_WORK,
                                    [ENDS_WITH_FIRST_CALL] = END_FIRST_CALL,
                                    [ENDS_AT_MAIN] = END_MAIN,
                                    [ENDS_UNFINISHED] = END_UNFINISHED,
                                    [ENDS_UNSEEN] = END_UNSEEN};
    return (WindowEnd){kinds[process->ending], process->startup_end_ns, process->ending_span};
}

/* A loop that loads the same library or makes the same handle each time round is steady work. */
static bool call_sets_up(const Process *process, const Span *span)
{
    Role role = span->entry->role;
    if (role == ROLE_LAUNCH)
        return span->amount == 1;
    if (role == ROLE_DLOPEN)
        return span->library && process_library(process, span->library)->opened_by == span;
    if (role == ROLE_HANDLE || role == ROLE_INIT || role == ROLE_CONTEXT)
        return span->flags & SPAN_FIRST;
    return window_sets_up(role) &&
           (role != ROLE_DEVICE_CODE || span->flags & SPAN_FIRST || span->net_ns >= SLOW_LOOKUP_NS);
}

/* The outermost set-up work that the piece lies in, or NULL. */
static const Span *set_up_around(const Process *process, const Piece *piece)
{
    const Span *found = NULL;
    for (const Span *span = piece->span; span; span = span->parent)
        if (span->kind > SPAN_CALL ? piece->package != NULL
                                   : span->entry && call_sets_up(process, span))
            found = span;
    return found;
}

static void note_gpu_work(const Piece *piece, Pause *pause)
{
    const Span *span = piece->span;
    bool loads_data =
        span_is(span, ROLE_UPLOAD) || span_is(span, ROLE_ALLOCATE) || span_is(span, ROLE_PINNED);
    if (piece->phase != PHASE_CUDA_CALLS || loads_data)
        return;
    pause->gpu_ns += piece->end_ns - piece->start_ns;
    pause->launches += span_is(span, ROLE_LAUNCH) && piece->start_ns == span->start_ns;
}

static bool is_within_reach(const Process *process, const WindowEnd *end, const Pause *pause,
                            int64_t at_ns)
{
    int64_t pause_ns = at_ns - end->ns - pause->child_ns;
    bool steady = pause->launches >= STEADY_LAUNCHES ||
                  pause->gpu_ns > figure_share(pause_ns, STEADY_PERCENT, 100);
    return pause_ns <= BRIEF_PAUSE_NS ||
           (!steady && pause_ns <= window_reach_ns(end->ns - process->origin_ns));
}

/* Once the GPU is at work, a child only bridges a pause: a framework may wait at exit for a worker
 * that it never needed. */
static void pass_child(const Process *process, const ChildStretch *child, WindowEnd *end,
                       Pause *pause)
{
    int64_t start_ns = larger(child->start_ns, end->ns);
    if (child->end_ns <= start_ns || !is_within_reach(process, end, pause, start_ns))
        return;
    if (process->ending == ENDS_WITH_WORK) {
        pause->child_ns += child->end_ns - start_ns;
        return;
    }
    *end = (WindowEnd){END_SET_UP, child->end_ns, NULL};
    *pause = (Pause){0};
}

/* Whether the recording stops inside set-up work that would have counted. */
static bool stops_in_set_up(const Process *process, const WindowEnd *end, const Pause *pause)
{
    ARRAY_EACH (each, &process->trace->spans) {
        const Span *span = *each;
        if (span->open && !process->complete && !(span->flags & SPAN_UNWATCHED && !span->library) &&
            process->span_phases[span->index] < PHASE_CUDA_CALLS &&
            (span_is(span, ROLE_MPI) || is_within_reach(process, end, pause, span->start_ns)))
            return true;
    }
    return false;
}

/* Python imports these before it runs a line of the program. */
static bool is_interpreters_own(const Span *span)
{
    static const char *const modules[] = {"encodings", "site",      "io",    "_signal",
                                          "zipimport", "linecache", "runpy", "warnings"};
    for (size_t i = 0; span && i < COUNT_OF(modules); i++)
        if (text_equal(span->text, modules[i]) || text_starts_with(span->text, "encodings."))
            return true;
    return false;
}

WindowEnd window_end_with(const Process *process, const ChildStretches *children)
{
    const Trace *trace = process->trace;
    WindowEnd end = window_end_at_gpu_work(process);
    if (trace->mode == MODE_LAUNCHER || end.kind == END_UNFINISHED)
        return end;
    bool is_in_cuda = end.kind != END_MAIN, imported = false;
    ARRAY_EACH (span, &trace->spans) {
        is_in_cuda |= span_is(*span, ROLE_MPI);
        if (span_is(*span, ROLE_MPI) && (*span)->end_ns > end.ns)
            end = (WindowEnd){END_SET_UP, (*span)->end_ns, *span};
    }
    Pause pause = {0};
    size_t child = 0;
    ARRAY_EACH (piece, &process->timeline) {
        for (; child < children->count && children->items[child].start_ns < piece->end_ns; child++)
            pass_child(process, &children->items[child], &end, &pause);
        if (piece->end_ns <= end.ns)
            continue;
        if (known(process->python.finished_ns) && piece->start_ns >= process->python.finished_ns)
            break;
        const Span *set_up = set_up_around(process, piece);
        if (!set_up) {
            note_gpu_work(piece, &pause);
        } else if (is_within_reach(process, &end, &pause, piece->start_ns)) {
            end = (WindowEnd){END_SET_UP, larger(piece->end_ns, set_up->end_ns), set_up};
            imported |= piece->package && !is_interpreters_own(set_up);
            pause = (Pause){0};
        } else {
            break;
        }
    }
    if (stops_in_set_up(process, &end, &pause))
        return (WindowEnd){END_UNFINISHED, trace->last_ns, NULL};
    if (!is_in_cuda && !imported && program_is_interpreter(process))
        return (WindowEnd){END_EXIT, trace->last_ns, NULL};
    return end;
}

WindowEnd window_end_of(const Process *process)
{
    return window_end_with(process, &(ChildStretches){0});
}

static WindowEnd end_at_main(const Process *process)
{
    const Trace *trace = process->trace;
    if (trace->mode == MODE_LAUNCHER)
        return window_end_at_gpu_work(process);
    int64_t main_ns = trace->forked ? trace->start_ns : trace->main_ns;
    return known(main_ns) ? (WindowEnd){END_MAIN, main_ns, NULL}
                          : (WindowEnd){END_UNFINISHED, trace->last_ns, NULL};
}

WindowEnd window_end_in(const Process *process, const Window *window)
{
    int64_t last_ns = process->trace->last_ns;
    if (window->until <= UNTIL_AUTO)
        return window_end_of(process);
    if (window->until == UNTIL_GPU_WORK)
        return window_end_at_gpu_work(process);
    if (window->until == UNTIL_MAIN)
        return end_at_main(process);
    if (window->until == UNTIL_TIME && window->number < last_ns - process->origin_ns)
        return (WindowEnd){END_TIME, process->origin_ns + window->number, NULL};
    return (WindowEnd){process->complete ? END_EXIT : END_UNFINISHED, last_ns, NULL};
}
