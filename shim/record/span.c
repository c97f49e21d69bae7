#include "record/span.h"

#include "record/held.h"
#include "record/library.h"
#include "record/module.h"
#include "record/recorder.h"
#include "record/stack.h"
#include "record/totals.h"
#include "record/writer.h"

Span *span_open(Thread *thread, SpanKind kind, const Stamp *start, const Call *call)
{
    if (thread->depth == FORMAT_DEPTH)
        return NULL;
    const Span *outer = span_top(thread);
    Span *span = &thread->spans[thread->depth];
    span->start = *start;
    span->serial = ++thread->serial;
    span->position = span->amount = 0;
    span->library = span->caller = NULL;
    span->text = NULL;
    span->usage = call ? call->hook->usage : NULL;
    span->kind = (uint8_t)kind;
    span->flags = 0;
    span->quiet = outer && outer->quiet;
    span->return_address = call ? call->return_address : 0;
    span->stack_pointer = call ? call->stack_pointer : 0;
    span->frame_pointer = call ? call->frame_pointer : 0;
    /* A signal handler that calls _exit() writes the open spans. */
    __atomic_signal_fence(__ATOMIC_RELEASE);
    thread->depth++;
    return span;
}

static bool is_cuda_call(const Span *span)
{
    return span->usage && span->usage->entry->api != API_LOADER &&
           span->usage->entry->api != API_PROCESS;
}

static Aside aside_of(const Span *span)
{
    if (!is_cuda_call(span))
        return ASIDE_LOADER;
    Role role = span->usage->role;
    return role == ROLE_MODULE || role == ROLE_DEVICE_CODE ? ASIDE_DEVICE_CODE : ASIDE_CUDA;
}

void span_drop(Thread *thread, int64_t end_ns)
{
    size_t depth = __atomic_load_n(&thread->depth, __ATOMIC_RELAXED);
    if (!depth) /* a signal handler on another stack has just taken the span for stale */
        return;
    const Span *span = &thread->spans[thread->depth = depth - 1];
    if (span->kind >= SPAN_IMPORT) /* its time stays with the span around it */
        return;
    /* Whatever was set aside within it is part of it. */
    for (int aside = ASIDE_OWN + 1; aside < ASIDE_COUNT; aside++)
        thread->aside_ns[aside] = span->start.aside_ns[aside];
    int64_t duration_ns = span_duration_ns(thread, span, end_ns);
    if (duration_ns > 0)
        thread->aside_ns[aside_of(span)] += duration_ns;
}

/* A call that another call makes has no call site worth the unwinding. */
static uint32_t call_site(const Thread *thread, const Span *span)
{
    if (span->kind != SPAN_CALL || (span > thread->spans && is_cuda_call(span - 1)))
        return 0;
    return stack_capture(span->return_address, span->stack_pointer, span->frame_pointer);
}

static void write_beginning(Thread *thread, Span *span, const char *text)
{
    if (span->kind == SPAN_CALL && !span->caller)
        span->caller = library_containing(span->return_address);
    uint32_t stack = call_site(thread, span), entry = span->usage ? usage_announce(span->usage) : 0;
    span->position = writer_position();
    held_note_beginning(span);
    thread_begin_record(thread, RECORD_BEGIN, &span->start);
    writer_number(span->kind);
    writer_number(span->flags);
    writer_number(entry);
    writer_number(library_id(span->library));
    writer_number(library_id(span->caller));
    writer_number(stack);
    writer_number(span->amount);
    writer_text(text ? text : span->text);
    writer_end();
}

void span_write_open(Thread *thread, const char *text)
{
    for (size_t i = 0; i < thread->depth; i++)
        if (!thread->spans[i].position)
            write_beginning(thread, &thread->spans[i], i + 1 == thread->depth ? text : NULL);
}

void span_close(Thread *thread, const Stamp *end, Outcome outcome)
{
    const Span *span = span_top(thread);
    if (!span->position) {
        span_drop(thread, end->time_ns);
        return;
    }
    thread->depth--;
    held_note_end(thread, span, end->time_ns);
    thread_begin_record(thread, RECORD_END, end);
    writer_number(outcome.flags);
    writer_signed(outcome.status);
    writer_number(library_id(span->library));
    writer_number(outcome.result);
    writer_end();
    /* A file that shows the beginning and not the end would blame this span for a later hang. One
     * of ld.so's steps is followed by the next, which will see to that. */
    bool more_follows = span->kind != SPAN_CALL && (thread->depth || !recorder.in_main);
    thread->wants_flush |= span->position < writer_flushed() && !more_follows;
}

Stamp span_last_seen(const Thread *thread)
{
    return thread->last_written.time_ns > thread->loader_stamp.time_ns ? thread->last_written
                                                                       : thread->loader_stamp;
}

void span_abandon(Thread *thread)
{
    const Span *span = span_top(thread);
    Stamp end = span_last_seen(thread);
    if (span->start.time_ns > end.time_ns)
        end = span->start;
    EACH_MODULE (module)
        if (module->close_unseen && module->close_unseen(thread, &end))
            return;
    span_close(thread, &end, (Outcome){.flags = SPAN_END_UNSEEN});
}

bool span_abandon_wait(Thread *thread)
{
    const Span *top = span_top(thread);
    if (!top || !top->usage || top->usage->entry->api != API_PROCESS)
        return false;
    Stamp now = recorder_now(thread);
    span_close(thread, &now, (Outcome){.flags = SPAN_END_UNSEEN});
    return true;
}

void span_abandon_stale(Thread *thread, const Call *call)
{
    while (span_is_stale(thread, call))
        span_abandon(thread);
}

void span_abandon_within(Thread *thread, const Span *span)
{
    while (span_top(thread) != span)
        span_abandon(thread);
}

bool span_enter_to_end(const Call *call, int64_t now_ns)
{
    Thread *thread = recorder_enter_at(now_ns);
    if (!thread) {
        call->thread->depth = (size_t)(call->span - call->thread->spans);
        return false;
    }
    /* Until now, a signal handler could end it. */
    if (!span_is_open(thread, call)) {
        recorder_leave(thread);
        return false;
    }
    return true;
}

bool span_wants_loader_steps(Thread *thread)
{
    return !(thread->depth && span_top(thread)->quiet) && writer_has_room();
}

void span_add(Thread *thread, SpanKind kind, Library *library, const Stamp *start, const Stamp *end)
{
    Span *span = span_wants_loader_steps(thread) ? span_open(thread, kind, start, NULL) : NULL;
    if (!span)
        return;
    span->library = library;
    span_write_open(thread, NULL);
    span_close(thread, end, (Outcome){0});
}
