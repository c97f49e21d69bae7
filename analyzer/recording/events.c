#include "recording/decoder.h"
#include "recording/samples.h"

typedef struct {
    int64_t cpu_ns; /* UNKNOWN if this stamp lacks it */
    int64_t major_faults, own_ns;
} Usage;

typedef struct {
    size_t index, depth;
    bool stamped;
    int64_t time_ns, cpu_sum_ns;
    int64_t binding_ns; /* for its next slice */
    Usage usage;
    struct {
        Span *span;
        Usage usage;
    } open[FORMAT_DEPTH];
} Thread;

static void measure(const Thread *thread, size_t depth)
{
    Span *span = thread->open[depth].span;
    const Usage *start = &thread->open[depth].usage, *end = &thread->usage;
    int64_t own_ns = end->own_ns - start->own_ns;
    span->end_ns = thread->time_ns;
    span->net_ns = span->end_ns - span->start_ns - own_ns;
    if (!known(start->cpu_ns) || !known(end->cpu_ns))
        return;
    span->cpu_ns = smaller(larger(end->cpu_ns - start->cpu_ns - own_ns, 0), span->net_ns);
    span->major_faults = end->major_faults - start->major_faults;
}

static void measure_open(const Thread *thread)
{
    for (size_t depth = 0; thread && depth < thread->depth; depth++)
        measure(thread, depth);
}

bool decode_thread(Decoder *decoder, Cursor *cursor)
{
    void **place =
        ids_place(decoder->arena, &decoder->threads, cursor_number(cursor), FORMAT_THREADS);
    if (!place)
        return false;
    Thread *thread = *place = *place ? *place : ARENA_NEW(decoder->arena, Thread);
    measure_open(thread);
    /* The thread that had this id has ended, so its open spans have too. */
    for (size_t depth = 0; depth < thread->depth; depth++) {
        thread->open[depth].span->open = false;
        thread->open[depth].span->flags |= SPAN_END_UNSEEN;
    }
    *thread = (Thread){.index = decoder->trace->thread_ids.count};
    *ARRAY_PUSH(decoder->arena, &decoder->trace->thread_ids) = cursor_number(cursor);
    return true;
}

static Span *innermost(const Thread *thread)
{
    return thread->depth ? thread->open[thread->depth - 1].span : NULL;
}

/* Reads a stamp, and adds a slice for the time since the thread's previous stamp. */
static Thread *read_stamp(Decoder *decoder, Cursor *cursor)
{
    Trace *trace = decoder->trace;
    Thread *thread = ids_read(&decoder->threads, cursor);
    if (!thread)
        return NULL;
    int64_t time_ns = thread->time_ns + cursor_signed(cursor), cpu_step = cursor_amount(cursor);
    if (time_ns - trace->start_ns > LONGEST_LIFE_NS)
        return NULL;
    if (!thread->stamped) {
        /* The first thread has been running since the shim started. Any other is known only from
         * its first stamp on. */
        thread->time_ns = thread->index == 0 ? trace->start_ns : larger(time_ns, trace->start_ns);
        thread->usage = (Usage){trace->cpu_ns, 0, 0};
    }
    /* Filled in place, since a copy would stall on these many small stores. */
    Slice *slice = ARRAY_PUSH_HUGE(decoder->arena, &trace->slices);
    slice->thread = thread->index;
    slice->span = innermost(thread);
    slice->start_ns = thread->time_ns;
    slice->end_ns = larger(time_ns, thread->time_ns);
    slice->cpu_ns = UNKNOWN;
    slice->major_faults = cursor_amount(cursor);
    int64_t left_ns = slice->end_ns - slice->start_ns;
    for (int aside = 0; aside < ASIDE_STAMPED; aside++)
        left_ns -= slice->aside_ns[aside] = smaller(cursor_amount(cursor), left_ns);
    slice->aside_ns[ASIDE_BINDING] = smaller(thread->binding_ns, left_ns);
    thread->binding_ns = 0;
    if (!thread->stamped)
        slice->major_faults = larger(slice->major_faults - trace->major_faults, 0);
    thread->cpu_sum_ns = smaller(thread->cpu_sum_ns + larger(cpu_step - 1, 0), LONGEST_LIFE_NS);
    if (cpu_step && known(thread->usage.cpu_ns))
        slice->cpu_ns = larger(thread->cpu_sum_ns - thread->usage.cpu_ns, 0);
    thread->usage =
        (Usage){cpu_step ? thread->cpu_sum_ns : UNKNOWN,
                smaller(thread->usage.major_faults + slice->major_faults, LONGEST_LIFE_NS),
                thread->usage.own_ns + slice->aside_ns[ASIDE_OWN]};
    thread->time_ns = slice->end_ns;
    thread->stamped = true;
    trace->slices.count -= slice->end_ns == slice->start_ns;
    trace->last_ns = larger(trace->last_ns, slice->end_ns);
    return thread;
}

bool decode_begin(Decoder *decoder, Cursor *cursor)
{
    Trace *trace = decoder->trace;
    Thread *thread = read_stamp(decoder, cursor);
    if (!thread || thread->depth == FORMAT_DEPTH)
        return false;
    Span *span = ARENA_NEW(decoder->arena, Span);
    *span =
        (Span){trace->spans.count,          thread->index,     innermost(thread),      .open = true,
               .start_ns = thread->time_ns, .cpu_ns = UNKNOWN, .major_faults = UNKNOWN};
    span->child_exec_ns = UNKNOWN;
    span->kind = (SpanKind)(cursor_number(cursor) & 0xff);
    span->flags = (unsigned)(cursor_number(cursor) & 0xff);
    span->entry = ids_read(&decoder->entries, cursor);
    span->library = ids_read(&decoder->libraries, cursor);
    span->caller = ids_read(&decoder->libraries, cursor);
    span->stack = ids_read(&decoder->stacks, cursor);
    span->amount = cursor_amount(cursor);
    span->text = cursor_text(cursor, decoder->arena);
    if ((span->kind == SPAN_CALL) != (span->entry != NULL))
        return false;
    *ARRAY_PUSH(decoder->arena, &trace->spans) = span;
    if (span_is(span, ROLE_SPAWN) && span->amount)
        *ARRAY_PUSH(decoder->arena, &decoder->forks) = span;
    thread->open[thread->depth].span = span;
    thread->open[thread->depth++].usage = thread->usage;
    if (thread->index == 0)
        trace->exec_ns = UNKNOWN;
    return true;
}

bool decode_end(Decoder *decoder, Cursor *cursor)
{
    Thread *thread = read_stamp(decoder, cursor);
    Span *span = thread ? innermost(thread) : NULL;
    if (!span)
        return false;
    measure(thread, --thread->depth);
    span->open = false;
    span->flags |= (unsigned)(cursor_number(cursor) & 0xff);
    span->status = cursor_signed(cursor);
    const TraceLibrary *library = ids_read(&decoder->libraries, cursor);
    span->library = library ? library : span->library;
    span->result = cursor_amount(cursor);
    return true;
}

static void note_launch_total(Decoder *decoder, int64_t now_ns)
{
    Trace *trace = decoder->trace;
    int64_t launches = 0;
    ARRAY_EACH (entry, &trace->entries)
        if ((*entry)->role == ROLE_LAUNCH && (*entry)->api == API_DRIVER)
            figure_add(&launches, (*entry)->totals[CALLS_MADE]);
    if (launches > decoder->launches)
        *ARRAY_PUSH(decoder->arena, &trace->launch_totals) =
            (Burst){smaller(larger(trace->totals_ns, trace->start_ns), now_ns), now_ns,
                    launches - decoder->launches};
    decoder->launches = launches;
}

bool decode_mark(Decoder *decoder, Cursor *cursor)
{
    Trace *trace = decoder->trace;
    const Thread *thread = read_stamp(decoder, cursor);
    if (!thread)
        return false;
    int64_t mark = cursor_number(cursor);
    int64_t *const places[] = {
        [MARK_LOADED] = &trace->loaded_ns, [MARK_MAIN] = &trace->main_ns,
        [MARK_EXIT] = &trace->exit_ns,     [MARK_EXEC] = &trace->exec_ns,
        [MARK_RESTART] = &trace->exec_ns,  [MARK_TOTALS] = &trace->totals_ns,
        [MARK_LISTEN] = &trace->listen_ns,
    };
    if (mark == MARK_EXIT || mark == MARK_MAIN)
        trace->exec_ns = UNKNOWN;
    if (mark == MARK_TOTALS)
        note_launch_total(decoder, thread->time_ns);
    trace->restarted = mark == MARK_RESTART;
    if (mark && mark < (int64_t)COUNT_OF(places))
        *places[mark] = thread->time_ns;
    return true;
}

bool decode_binding(Decoder *decoder, Cursor *cursor)
{
    Thread *thread = ids_read(&decoder->threads, cursor);
    if (thread)
        thread->binding_ns = cursor_amount(cursor);
    return thread != NULL;
}

bool decode_probes(Decoder *decoder, Cursor *cursor)
{
    const Thread *thread = ids_read(&decoder->threads, cursor);
    Span *span = thread ? innermost(thread) : NULL;
    while (span && cursor_has_more(cursor)) {
        TraceProbe *probe = ARRAY_PUSH(decoder->arena, &span->probes);
        probe->directory = ids_read(&decoder->directories, cursor);
        probe->ns = cursor_amount(cursor);
    }
    return span != NULL;
}

/* A child's record may come before its fork's span, so it is kept for decode_finish(). */
bool decode_child(Decoder *decoder, Cursor *cursor)
{
    *ARRAY_PUSH(decoder->arena, &decoder->children) = *cursor;
    return true;
}

static const SampledStack *read_shell_frame(const Decoder *decoder, Cursor *cursor)
{
    size_t id = (size_t)cursor_number(cursor);
    return id && id <= decoder->shell_frames.count ? decoder->shell_frames.items[id - 1] : NULL;
}

bool decode_shell_frame(Decoder *decoder, Cursor *cursor)
{
    Arena *arena = decoder->arena;
    SampledStack *frame = ARENA_NEW(arena, SampledStack);
    SampledFunction *function = ARENA_NEW(arena, SampledFunction);
    SampledFile *file = ARENA_NEW(arena, SampledFile);
    frame->caller = read_shell_frame(decoder, cursor);
    frame->line = cursor_amount(cursor);
    frame->function = function;
    frame->depth = frame->caller ? frame->caller->depth + 1 : 1;
    *file = (SampledFile){CODE_SHELL, cursor_text(cursor, arena), ""};
    *function = (SampledFunction){file, cursor_text(cursor, arena)};
    *ARRAY_PUSH(arena, &decoder->shell_frames) = frame;
    return frame->depth <= SAMPLED_MOST_FRAMES;
}

bool decode_shell_place(Decoder *decoder, Cursor *cursor)
{
    Cursor whole = *cursor;
    if (cursor_number(cursor))
        *ARRAY_PUSH(decoder->arena, &decoder->places) = whole;
    else
        decoder->trace->exec_place = read_shell_frame(decoder, cursor);
    return true;
}

static int by_amount(const void *left, const void *right)
{
    const Span *const *a = left, *const *b = right;
    return ORDER((*a)->amount, (*b)->amount);
}

static Span *read_fork(const Decoder *decoder, Cursor *cursor)
{
    const Span *key = &(Span){.amount = cursor_amount(cursor)};
    Span **found = decoder->forks.count ? bsearch(&key, decoder->forks.items, decoder->forks.count,
                                                  sizeof key, by_amount)
                                        : NULL;
    return found ? *found : NULL;
}

static void complete_fork(Decoder *decoder, Cursor *child)
{
    Span *fork = read_fork(decoder, child);
    if (!fork)
        return;
    fork->result = cursor_amount(child);
    fork->child_exec_ns =
        smaller(larger(cursor_number(child), fork->start_ns), fork->start_ns + LONGEST_LIFE_NS);
    fork->flags &= ~(unsigned)SPAN_DROPS_SHIM;
    fork->flags |= cursor_number(child) ? SPAN_DROPS_SHIM : 0U;
    fork->text = cursor_text(child, decoder->arena);
}

void decode_finish(Decoder *decoder)
{
    ARRAY_SORT(&decoder->forks, by_amount);
    ARRAY_EACH (child, &decoder->children)
        complete_fork(decoder, child);
    ARRAY_EACH (place, &decoder->places) {
        Span *fork = read_fork(decoder, place);
        if (fork)
            fork->place = read_shell_frame(decoder, place);
    }
    ARRAY_EACH (thread, &decoder->threads)
        measure_open(*thread);
}
