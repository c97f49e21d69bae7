#include "process/spans.h"

#include "process/children.h"
#include "process/shell.h"
#include "record/context.h"
#include "record/recorder.h"
#include "record/totals.h"

enum {
    MOST_SPANS = 40000 /* about 2 MB, which leaves half of the file's room for other spans */
};

static uint32_t span_count, counted_in;

static bool has_room(void)
{
    if (counted_in != recorder.forks)
        span_count = 0;
    counted_in = recorder.forks;
    if (span_count < MOST_SPANS)
        return ++span_count;
    WARN_ONCE("The process started and waited for more children than a recording holds; the later "
              "spawns, waits and sleeps are missing.");
    return false;
}

/* Writes the beginning of the call's span, no earlier than what the thread has already written. */
static bool write_beginning(Thread *thread, Call *call, Stamp start, const Event *event)
{
    span_abandon_wait(thread);
    span_abandon_stale(thread, call);
    if (!has_room() || !totals_usage(call->hook, event->role))
        return false;
    span_write_open(thread, NULL);
    if (start.time_ns < thread->last_written.time_ns)
        start = thread->last_written;
    if (!(call->span = span_open(thread, SPAN_CALL, &start, call)))
        return false;
    call->thread = thread;
    call->serial = call->span->serial;
    call->span->amount = event->amount;
    span_write_open(thread, event->text);
    return true;
}

bool spans_note_start(Call *call)
{
    if (recorder.stopped)
        return false;
    call->serial = 0;
    call->note = (uint64_t)clock_now_ns();
    return true;
}

void spans_begin(Call *call, Role role)
{
    uint64_t signals = system_hold_signals();
    Thread *thread = recorder_enter_at((int64_t)call->note);
    if (thread) {
        children_write();
        thread->wants_flush |=
            write_beginning(thread, call, recorder_now(thread), &(Event){.role = role});
        recorder_leave(thread);
    }
    system_release_signals(signals);
}

/* The thread's CPU time was not read when the call began. It used next to none since, unless it
 * was copying its address space. */
static Stamp stamp_of_start(const Call *call, Role role, const Stamp *end)
{
    Stamp start = *end;
    start.time_ns = (int64_t)call->note;
    if (role == ROLE_SPAWN)
        start.cpu_ns = end->cpu_ns - (end->time_ns - start.time_ns);
    start.cpu_ns = start.cpu_ns > 0 ? start.cpu_ns : 1;
    return start;
}

void spans_finish(Call *call, const Event *event)
{
    uint64_t signals = system_hold_signals();
    Thread *thread = recorder_enter();
    if (thread) {
        Stamp end = recorder_now(thread);
        if ((call->serial && span_is_open(thread, call)) ||
            write_beginning(thread, call, stamp_of_start(call, event->role, &end), event)) {
            span_abandon_within(thread, call->span);
            span_close(thread, &end, event->outcome);
            if (event->role == ROLE_SPAWN && event->amount)
                shell_write_place(event->amount);
            thread->wants_flush |= event->role != ROLE_SLEEP;
        }
        children_write();
        recorder_leave(thread);
    }
    system_release_signals(signals);
}
