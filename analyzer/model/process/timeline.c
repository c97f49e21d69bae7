/* Lays every thread's time out as pieces, and merges them into one line of wall time. */
#include "model/process/build.h"
#include "model/process/sorting.h"

/* When threads overlap, the moment goes to the piece with the highest precedence. */
typedef enum {
    PRECEDENCE_NONE,      /* another thread's own code */
    PRECEDENCE_IDLE,      /* the leading thread's own code, mostly waiting */
    PRECEDENCE_CUDA_CALL, /* a CUDA call, which may itself be waiting for another thread's set-up */
    PRECEDENCE_OTHER_SET_UP, /* another thread's set-up */
    PRECEDENCE_LEADING       /* the thread that ends start-up is setting up, or computing */
} Precedence;

typedef struct {
    Piece piece;
    Precedence precedence;
} Candidate;

typedef struct {
    Arena *arena;
    const Process *process;
    size_t leading_thread;
    ARRAY(Candidate) candidates;
    Pieces *direct; /* the timeline, if one thread fills it and there is nothing to merge */
} Layout;

static Precedence precedence_of(const Piece *piece, bool leading)
{
    if (piece->phase == PHASE_PROGRAM) {
        bool busy = piece->cpu_ns > (piece->end_ns - piece->start_ns) / 2;
        return !leading ? PRECEDENCE_NONE : busy ? PRECEDENCE_LEADING : PRECEDENCE_IDLE;
    }
    if (piece->phase == PHASE_CUDA_CALLS)
        return PRECEDENCE_CUDA_CALL;
    return leading ? PRECEDENCE_LEADING : PRECEDENCE_OTHER_SET_UP;
}

static void add_candidate(Layout *layout, const Piece *piece, size_t thread)
{
    Precedence precedence = precedence_of(piece, thread == layout->leading_thread);
    if (piece->end_ns <= piece->start_ns || precedence == PRECEDENCE_NONE)
        return;
    if (layout->direct)
        *ARRAY_PUSH_HUGE(layout->arena, layout->direct) = *piece;
    else
        *ARRAY_PUSH_HUGE(layout->arena, &layout->candidates) = (Candidate){*piece, precedence};
}

/* Outside any span, the first thread is in ld.so until main. */
static Phase phase_between_spans(const Trace *trace, const Slice *slice)
{
    if (slice->thread || trace->forked ||
        (known(trace->main_ns) && slice->start_ns >= trace->main_ns))
        return PHASE_PROGRAM;
    return known(trace->loaded_ns) && slice->start_ns >= trace->loaded_ns ? PHASE_CONSTRUCTORS
                                                                          : PHASE_LOADER;
}

/* Brief calls inside a span are part of that span's work. PHASE_COUNT leaves them in it. */
static Phase phase_of_aside(Aside aside, Phase around)
{
    if (aside == ASIDE_OWN)
        return PHASE_FIRSTCALL;
    if (aside == ASIDE_BINDING)
        return PHASE_BINDING;
    if (aside == ASIDE_DEVICE_CODE && (around == PHASE_PROGRAM || around == PHASE_CUDA_CALLS))
        return PHASE_DEVICE_CODE;
    if (around != PHASE_PROGRAM)
        return PHASE_COUNT;
    return aside == ASIDE_LOADER ? PHASE_LOADER : PHASE_CUDA_CALLS;
}

static bool holds_sampled_calls(const Process *process, const Slice *slice)
{
    int64_t from_ns = pairs_number(&process->trace->facts, "calls_sampled_from_ns");
    return known(from_ns) && slice->end_ns > from_ns;
}

/* Moves the part of a piece that was ld.so's sorting from its front to `sorting`. False if there is
 * none, as is usual. */
static bool take_sorting(const Process *process, Piece *piece, Piece *sorting)
{
    int64_t ns = sorting_ns(process, piece), whole_ns = piece->end_ns - piece->start_ns;
    if (!ns)
        return false;
    int64_t cpu_ns = piece->major_faults > 0 ? ns : figure_share(piece->cpu_ns, ns, whole_ns);
    *sorting =
        (Piece){piece->start_ns, piece->start_ns + ns, cpu_ns, 0, PHASE_SORT, .estimated = true};
    piece->cpu_ns -= cpu_ns;
    piece->start_ns += ns;
    return true;
}

/* A slice's asides (firstcall's own time, and calls too brief for a span) have no known place
 * within it, so they are put first. They count as CPU time. */
static void lay_out(Layout *layout, const Slice *slice)
{
    const Process *process = layout->process;
    const Span *span = slice->span;
    Piece rest = {slice->start_ns,
                  slice->end_ns,
                  slice->cpu_ns,
                  slice->major_faults,
                  .phase = span ? process->span_phases[span->index]
                                : phase_between_spans(process->trace, slice),
                  .library = span ? span_charged_library(process, span) : NULL,
                  .span = span,
                  .package = python_package_of(&process->python, span)};
    for (Aside aside = 0; aside < ASIDE_COUNT; aside++) {
        int64_t ns = slice->aside_ns[aside];
        Phase phase = ns ? phase_of_aside(aside, rest.phase) : PHASE_COUNT;
        if (phase == PHASE_COUNT)
            continue;
        Piece part = {rest.start_ns,
                      rest.start_ns + ns,
                      smaller(rest.cpu_ns, ns),
                      0,
                      phase,
                      .estimated = aside == ASIDE_CUDA && holds_sampled_calls(process, slice),
                      .library = aside == ASIDE_BINDING && rest.phase == PHASE_CONSTRUCTORS
                                     ? rest.library
                                     : NULL,
                      .span = span,
                      .package = aside == ASIDE_OWN ? NULL : rest.package};
        add_candidate(layout, &part, slice->thread);
        rest.start_ns += ns;
        rest.cpu_ns -= or_zero(part.cpu_ns);
    }
    rest.cpu_ns = smaller(rest.cpu_ns, rest.end_ns - rest.start_ns);
    Piece sorting;
    if (take_sorting(process, &rest, &sorting))
        add_candidate(layout, &sorting, slice->thread);
    add_candidate(layout, &rest, slice->thread);
}

static int by_start(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;
    return ORDER(a->piece.start_ns, b->piece.start_ns);
}

static void append(Arena *arena, Pieces *timeline, const Piece *piece, int64_t start_ns,
                   int64_t end_ns)
{
    Piece *part = ARRAY_PUSH_HUGE(arena, timeline);
    *part = *piece;
    if (start_ns == piece->start_ns && end_ns == piece->end_ns)
        return;
    int64_t whole_ns = piece->end_ns - piece->start_ns;
    part->start_ns = start_ns;
    part->end_ns = end_ns;
    if (known(piece->cpu_ns))
        part->cpu_ns = figure_share(piece->cpu_ns, end_ns - start_ns, whole_ns);
    part->major_faults = figure_share(piece->major_faults, end_ns - start_ns, whole_ns);
}

static void merge(Arena *arena, Layout *layout, Pieces *timeline)
{
    static const Piece no_thread = {.cpu_ns = UNKNOWN, .phase = PHASE_PROGRAM};
    const Trace *trace = layout->process->trace;
    ARRAY(const Candidate *) active = {0};
    ARRAY_SORT(&layout->candidates, by_start);
    const Candidate *items = layout->candidates.items;
    size_t next = 0, count = layout->candidates.count;
    for (int64_t now_ns = trace->start_ns; now_ns < trace->last_ns;) {
        for (; next < count && items[next].piece.start_ns <= now_ns; next++)
            if (active.count < FORMAT_THREADS)
                *ARRAY_PUSH(layout->arena, &active) = &items[next];
        const Candidate *best = NULL;
        size_t kept = 0;
        ARRAY_EACH (each, &active) {
            if ((*each)->piece.end_ns <= now_ns)
                continue;
            best = !best || (*each)->precedence > best->precedence ? *each : best;
            active.items[kept++] = *each;
        }
        active.count = kept;
        int64_t until_ns = smaller(next < count ? items[next].piece.start_ns : trace->last_ns,
                                   best ? best->piece.end_ns : trace->last_ns);
        append(arena, timeline, best ? &best->piece : &no_thread, now_ns, until_ns);
        now_ns = until_ns;
    }
}

/* Before a preloaded shim first runs, ld.so has found, mapped and relocated the libraries. If the
 * process ran another program before, for an unknown time, that time must not be blamed on
 * ld.so. */
static void add_before_the_shim(Arena *arena, Process *process)
{
    const Trace *trace = process->trace;
    int64_t start_ns = process->origin_ns;
    bool estimated = process->origin_estimated;
    if (estimated && known(trace->loader_ns)) {
        start_ns = trace->start_ns - trace->loader_ns;
        estimated = false;
        *ARRAY_PUSH(arena, &process->timeline) =
            (Piece){process->origin_ns, start_ns, UNKNOWN, 0, PHASE_EXEC, .estimated = true};
    }
    bool is_loader = trace->mode == MODE_PRELOAD && !(estimated && trace->had_children);
    Piece lump = {start_ns,
                  trace->start_ns,
                  smaller(trace->cpu_ns, trace->start_ns - start_ns),
                  trace->major_faults,
                  is_loader ? PHASE_LOADER : PHASE_EXEC,
                  .estimated = estimated};
    Piece sorting;
    if (take_sorting(process, &lump, &sorting))
        *ARRAY_PUSH(arena, &process->timeline) = sorting;
    *ARRAY_PUSH(arena, &process->timeline) = lump;
}

void build_timeline(Arena *arena, Process *process)
{
    Arena scratch = {0};
    const Trace *trace = process->trace;
    Layout layout = {&scratch, process,
                     .leading_thread = process->ending_span ? process->ending_span->thread : 0};
    if (trace->thread_ids.count == 1) {
        layout.arena = arena;
        layout.direct = &process->timeline;
        ARRAY_RESERVE(arena, &process->timeline, 2 * trace->slices.count + 3);
    }
    if (process->origin_ns < trace->start_ns)
        add_before_the_shim(arena, process);
    ARRAY_EACH (slice, &trace->slices)
        lay_out(&layout, slice);
    if (!layout.direct)
        merge(arena, &layout, &process->timeline);
    build_unpacking(arena, process);
    arena_free(&scratch);
}
