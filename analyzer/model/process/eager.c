/* When loading is eager, creating a context also copies every module that has been handed to the
 * driver onto the GPU. One run cannot time that, so it is estimated as the excess over a usual
 * context, within what that much code could plausibly cost. A comparison replaces "usual" with the
 * other side's measurement. */
#include "base/text.h"
#include "model/process/build.h"
#include "model/process/module.h"

enum {
    USUAL_CONTEXT_NS = 160 * MILLISECOND,
    CONTEXT_PERCENT_OF_INIT = 125, /* 118 to 130 in 16 plain starts on H200s */
    LEAST_INIT_NS = 40 * MILLISECOND,
    MOST_HIDDEN_PER_VISIBLE = 4,           /* 0.9 to 3 was seen */
    MOST_NS_PER_KERNEL = 60 * MICROSECOND, /* for runtimes before 12, whose loads are private */
    MOST_PRIVATE_PER_RESOLVING = 2         /* 1.1 with CUDA 10.1 on an H100 */
};

static const Span *first_context(const Trace *trace)
{
    const Span *first = NULL;
    ARRAY_EACH (span, &trace->spans)
        if (span_is(*span, ROLE_CONTEXT) && !(*span)->open && (*span)->status == 0 &&
            (!first || (*span)->start_ns < first->start_ns))
            first = *span;
    return first;
}

static void weigh_modules(const Process *process, const Span *context, int64_t *weights,
                          Eager *eager)
{
    ARRAY_EACH (each, &process->trace->spans) {
        const Span *span = *each;
        const Library *owner = span_is(span, ROLE_MODULE) ? module_owner(process, span) : NULL;
        if (!owner || span->end_ns > context->start_ns)
            continue;
        figure_add(&weights[owner->traced->index], larger(span->amount, 1));
        if (process->span_phases[span->index] == PHASE_DEVICE_CODE)
            figure_add(&eager->most_ns, MOST_HIDDEN_PER_VISIBLE * span->net_ns);
    }
}

/* Before CUDA 12 a runtime loads its modules through private functions, and only what was
 * registered with it can be seen. */
static void weigh_kernels(const Process *process, int64_t *weights, Eager *eager)
{
    ARRAY_EACH (library, &process->libraries) {
        weights[library->traced->index] = or_zero(library->kernels_registered);
        figure_add(&eager->most_ns,
                   figure_share(weights[library->traced->index], MOST_NS_PER_KERNEL, 1));
    }
}

/* Takes the hidden time off the end of the context's own pieces, and gives each library its share.
 */
static void move_hidden_time(Arena *arena, Process *process, const Span *context)
{
    const Eager *eager = &process->eager;
    Pieces old = process->timeline;
    process->timeline = (Pieces){0};
    int64_t keep_ns = -eager->hidden_ns, weight_done = 0, moved_ns = 0;
    ARRAY_EACH (piece, &old)
        keep_ns += piece->span == context && piece->phase == PHASE_CONTEXT
                       ? piece->end_ns - piece->start_ns
                       : 0;
    const EagerShare *share = eager->shares.items;
    ARRAY_EACH (piece, &old) {
        if (piece->span != context || piece->phase != PHASE_CONTEXT) {
            *ARRAY_PUSH(arena, &process->timeline) = *piece;
            continue;
        }
        int64_t whole_ns = piece->end_ns - piece->start_ns;
        for (int64_t at_ns = piece->start_ns; at_ns < piece->end_ns;) {
            int64_t due_ns =
                figure_share(eager->hidden_ns, weight_done + share->weight, eager->weight);
            if (keep_ns <= 0 && due_ns <= moved_ns) {
                weight_done += share++->weight;
                continue;
            }
            int64_t ns = smaller(keep_ns > 0 ? keep_ns : due_ns - moved_ns, piece->end_ns - at_ns);
            Piece *part = ARRAY_PUSH(arena, &process->timeline);
            *part =
                (Piece){at_ns,
                        at_ns + ns,
                        known(piece->cpu_ns) ? figure_share(piece->cpu_ns, ns, whole_ns) : UNKNOWN,
                        figure_share(piece->major_faults, ns, whole_ns),
                        keep_ns > 0 ? PHASE_CONTEXT : PHASE_DEVICE_CODE,
                        true,
                        keep_ns > 0 ? piece->library : share->library,
                        context,
                        NULL};
            moved_ns += keep_ns > 0 ? 0 : ns;
            keep_ns -= ns;
            at_ns += ns;
        }
    }
}

/* The usual cost of a context, scaled by this machine's cuInit, since a quicker machine is quicker
 * at both. A slow cuInit has causes of its own, and a very quick one means that the work was done
 * elsewhere, so neither is used. */
static int64_t usual_context_ns(const Process *process)
{
    int64_t init_ns = 0;
    ARRAY_EACH (piece, &process->timeline)
        init_ns += piece->phase == PHASE_DRIVER_INIT ? piece->end_ns - piece->start_ns : 0;
    return init_ns < LEAST_INIT_NS
               ? USUAL_CONTEXT_NS
               : smaller(figure_share(init_ns, CONTEXT_PERCENT_OF_INIT, 100), USUAL_CONTEXT_NS);
}

/* The library with the most registered kernels, or else the one that holds a static runtime. */
static const Library *owner_of_resolving(const Process *process, const Span *first)
{
    const Library *owner = NULL;
    ARRAY_EACH (library, &process->libraries)
        if (library->kernels_registered > (owner ? owner->kernels_registered : 0))
            owner = library;
    return owner ? owner : process_library(process, first->caller);
}

/* An old runtime loads each module, unseen, and asks for its kernels, from the end of the context
 * until its next call of another kind. The time between those requests is estimated to be loading.
 */
static void book_private_loads(Process *process, const Span *context, const Call *resolving)
{
    const Span *first = resolving->first;
    const Library *owner = owner_of_resolving(process, first);
    int64_t end_ns = process->trace->last_ns;
    for (size_t i = process->trace->spans.count; i-- > first->index;) {
        const Span *span = process->trace->spans.items[i];
        if (span->entry && span->entry->api == API_DRIVER && span->thread == first->thread &&
            !span_is(span, ROLE_DEVICE_CODE))
            end_ns = span->start_ns;
    }
    int64_t left_ns = figure_share(or_zero(resolving->total_ns), MOST_PRIVATE_PER_RESOLVING, 1);
    ARRAY_EACH (piece, &process->timeline) {
        int64_t ns = piece->end_ns - piece->start_ns;
        if (piece->start_ns < context->end_ns || piece->end_ns > end_ns)
            continue;
        if ((piece->phase == PHASE_PROGRAM || piece->phase == PHASE_CUDA_CALLS) && ns <= left_ns) {
            left_ns -= ns;
            piece->phase = PHASE_DEVICE_CODE;
            piece->estimated = true;
            piece->library = owner;
        } else if (piece->phase == PHASE_DEVICE_CODE) {
            piece->library = owner;
        }
    }
}

void build_eager(Arena *arena, Process *process)
{
    const Span *context = first_context(process->trace);
    if (!context || !process_loads_eagerly(process))
        return;
    const Call *resolving = process_resolves_all_kernels(process);
    if (resolving)
        book_private_loads(process, context, resolving);
    Eager *eager = &process->eager;
    int64_t *weights = arena_alloc(arena, process->libraries.count, sizeof *weights);
    weigh_modules(process, context, weights, eager);
    if (!process_find_call(process, "cuLibraryLoadData"))
        weigh_kernels(process, weights, eager);
    ARRAY_EACH (library, &process->libraries) {
        int64_t weight = smaller(weights[library->traced->index], INT64_C(1) << 40);
        if (weight)
            *ARRAY_PUSH(arena, &eager->shares) = (EagerShare){library, weight};
        eager->weight += weight;
    }
    int64_t context_ns = 0;
    ARRAY_EACH (piece, &process->timeline)
        if (piece->span == context && piece->phase == PHASE_CONTEXT)
            context_ns += piece->end_ns - piece->start_ns;
    eager->most_ns = eager->weight ? smaller(eager->most_ns, context_ns) : 0;
    eager->hidden_ns = smaller(context_ns - usual_context_ns(process), eager->most_ns);
    if (eager->hidden_ns < MILLISECOND)
        eager->hidden_ns = 0;
    else
        move_hidden_time(arena, process, context);
}
