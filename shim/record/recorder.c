#include "record/recorder.h"

#include <linux/futex.h>

#include "base/clock.h"
#include "base/debug.h"
#include "base/process.h"
#include "record/brief.h"
#include "record/context.h"
#include "record/courier.h"
#include "record/file.h"
#include "record/filters.h"
#include "record/handover.h"
#include "record/held.h"
#include "record/library.h"
#include "record/namespaces.h"
#include "record/span.h"
#include "record/totals.h"
#include "record/writer.h"

enum {
    UNLOCKED,
    LOCKED,
    CONTENDED,
    LOCK_WAIT_NS = 250000000,
    QUICKEST_DISK_READ_NS = 100000
};

/* The holder may never come back: a signal handler can longjmp out of the shim. A waiter gives up
 * when the lock has not changed hands for this long. */
#define STUCK_NS INT64_C(4000000000)

Recorder recorder = {.stopped = true};
static int lock_state, recorded_pid;
static uint32_t handovers;
static int64_t forked_ns;
static __thread bool inside, locked_for_fork;
static __thread uint64_t signals_before_fork;

static bool lock(int64_t patience_ns)
{
    int expected = UNLOCKED;
    if (__atomic_compare_exchange_n(&lock_state, &expected, LOCKED, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED))
        return true;
    for (int64_t waited_ns = 0; waited_ns < patience_ns && !recorder.stopped;) {
        if (__atomic_exchange_n(&lock_state, CONTENDED, __ATOMIC_ACQUIRE) == UNLOCKED)
            return true;
        uint32_t before = __atomic_load_n(&handovers, __ATOMIC_RELAXED);
        int64_t start_ns = clock_now_ns();
        struct timespec wait = {0, LOCK_WAIT_NS};
        SYSTEM_CALL(SYS_futex, &lock_state, FUTEX_WAIT_PRIVATE, CONTENDED, &wait);
        /* A wait that took longer had the whole job suspended in it. */
        int64_t took_ns = clock_now_ns() - start_ns;
        waited_ns += took_ns < LOCK_WAIT_NS ? took_ns : LOCK_WAIT_NS;
        if (__atomic_load_n(&handovers, __ATOMIC_RELAXED) != before)
            waited_ns = 0;
    }
    return false;
}

static void unlock(void)
{
    __atomic_store_n(&handovers, handovers + 1, __ATOMIC_RELAXED);
    if (__atomic_exchange_n(&lock_state, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
        SYSTEM_CALL(SYS_futex, &lock_state, FUTEX_WAKE_PRIVATE, 1);
}

/* Even the log takes system calls, so it is written only for one who asks for it. */
static void refuse(const char *danger)
{
    if (debug_start()) {
        system_note_stderr(NULL);
        debug_log(process_executable(), " is not recorded: ", danger, NULL);
    }
    system_calls_forbidden = true;
}

Thread *recorder_start(Mode mode)
{
    system_calls_forbidden = process_variable("FIRSTCALL_OFF") != NULL;
    if (system_calls_forbidden || brief_take_mark())
        return NULL;
    /* A privileged program must not write where its caller says. */
    if (process_auxiliary(AT_SECURE))
        return NULL;
    const char *danger = filters_danger();
    if (danger) {
        refuse(danger);
        return NULL;
    }
    int64_t now_ns = clock_now_ns();
    namespaces_start();
    now_ns -= clock_offset_ns;
    system_note_stderr(process_variable(FORMAT_STDERR_VARIABLE));
    debug_start();
    courier_start();
    handover_if_wanted(mode);
    if (!file_choose_directory())
        return NULL;
    clock_start();
    context_collect();
    context_write(mode, false, now_ns);
    namespaces_write();
    recorded_pid = system_pid();
    recorder = (Recorder){.mode = mode};
    Thread *thread = recorder_enter_at(now_ns);
    if (thread)
        thread->wants_flush = true;
    return thread;
}

void recorder_stop(const char *why)
{
    if (!__atomic_exchange_n(&recorder.stopped, true, __ATOMIC_RELAXED) &&
        system_pid() == recorded_pid)
        file_give_up(why);
}

void recorder_note_unseen_exit(void)
{
    if (!recorder.stopped && system_pid() == recorded_pid)
        recorder_stop("it exited from a signal handler or a thread that the shim could not follow");
}

/* The child gets only this thread, so no other may be halfway through a change. Its own handlers
 * may hold locks that such a thread wants, so it does not wait for long. */
void recorder_before_fork(void)
{
    if (recorder.stopped || inside || system_pid() != recorded_pid)
        return;
    signals_before_fork = system_hold_signals();
    inside = locked_for_fork = lock(2 * (int64_t)LOCK_WAIT_NS);
    if (locked_for_fork)
        held_before_fork();
    else
        system_release_signals(signals_before_fork);
}

void recorder_after_fork_in_parent(void)
{
    if (!locked_for_fork)
        return;
    unlock();
    inside = locked_for_fork = false;
    system_release_signals(signals_before_fork);
}

/* Most children exec at once, so the work is put off until there is something to record. */
static void leave_parent(void)
{
    file_forget();
    recorded_pid = system_pid();
    namespaces_after_fork();
    forked_ns = clock_now_ns();
    current_thread = NULL;
    recorder.fork_pending = true;
    if (locked_for_fork || lock_state == UNLOCKED)
        return;
    /* The context is whole at any moment, unlike the rest. */
    context_write(recorder.mode, true, forked_ns);
    writer_flush();
    recorder_stop("it was forked while the shim was at work");
}

void recorder_after_fork(void)
{
    if (!recorder.stopped && system_pid() != recorded_pid)
        leave_parent();
    recorder_after_fork_in_parent();
}

bool recorder_is_brief_subshell(void)
{
    return recorder.fork_pending && clock_now_ns() - forked_ns < BRIEF_NS && brief_is_shell();
}

static void begin_child(void)
{
    recorder.fork_pending = recorder.work_began = false;
    recorder.forks++;
    thread_forget_all();
    context_write(recorder.mode, true, forked_ns);
    namespaces_write();
    totals_forget();
    library_announce_inherited();
}

static Thread *enter(int64_t now_ns)
{
    inside = true;
    if (!lock(STUCK_NS)) {
        recorder_stop("a thread was stuck while writing it");
    } else {
        if (recorder.fork_pending)
            begin_child();
        Thread *thread = current_thread ? current_thread : thread_adopt();
        if (thread) {
            thread->entered_ns = now_ns;
            return thread;
        }
        unlock();
    }
    /* `inside` stays set: a thread that found no room must not search for it at every call. */
    return NULL;
}

Thread *recorder_enter_at(int64_t now_ns)
{
    return recorder.stopped || inside || system_pid() != recorded_pid ? NULL : enter(now_ns);
}

Thread *recorder_resume(void)
{
    return recorder.stopped || inside ? NULL : enter(clock_now_ns());
}

Thread *recorder_enter(void)
{
    return recorder.stopped ? NULL : recorder_enter_at(clock_now_ns());
}

void recorder_leave(Thread *thread)
{
    if (thread->wants_flush && !writer_flush())
        recorder.stopped = true;
    thread->wants_flush = false;
    unlock();
    thread->aside_ns[ASIDE_OWN] += clock_now_ns() - thread->entered_ns;
    inside = false;
}

Stamp recorder_now(Thread *thread)
{
    return thread_full_stamp(thread, thread->entered_ns);
}

void recorder_disown_paging(Thread *thread)
{
    int64_t now_ns = clock_now_ns();
    if (now_ns - thread->entered_ns > QUICKEST_DISK_READ_NS &&
        clock_major_faults() > thread->last_read.major_faults)
        thread->entered_ns = now_ns;
}

void recorder_mark(Thread *thread, Mark mark)
{
    span_write_open(thread, NULL);
    held_note_mark(mark);
    Stamp now = recorder_now(thread);
    thread_begin_record(thread, RECORD_MARK, &now);
    writer_number(mark);
    writer_end();
    thread->wants_flush = true;
}
