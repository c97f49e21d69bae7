#include "record/thread.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "record/context.h"
#include "record/writer.h"

enum {
    THREADS_BEFORE_REUSE = 16,
    LEAST_BINDING_NS = 10000, /* less stays with the span around it, and spares a record */
    /* Reading CPU time and faults takes two system calls. So soon after the last reading, the
     * thread is taken to have been running. */
    FRESH_READING_NS = 20000
};

__thread Thread *current_thread;
static LARGE Thread *threads[FORMAT_THREADS];
static uint32_t thread_count;

Thread *thread_by_id(uint32_t id)
{
    return id <= thread_count ? threads[id] : NULL;
}

static Thread *find_ended(void)
{
    static uint32_t last_tried;
    int pid = system_pid();
    for (uint32_t tries = 0; tries < thread_count; tries++) {
        last_tried = last_tried % thread_count + 1;
        Thread *thread = threads[last_tried];
        if (SYSTEM_CALL(SYS_tgkill, pid, thread->tid, 0) == -ESRCH) {
            thread->announced = false;
            thread->depth = thread->launches_pending = thread->device = 0;
            thread->last_read = (Stamp){0};
            return thread;
        }
    }
    return NULL;
}

static Thread *create(void)
{
    Thread *thread = thread_count + 1 < FORMAT_THREADS ? memory_map(sizeof *thread) : NULL;
    if (!thread) {
        WARN_ONCE("More threads made calls at once than the shim can follow; some went uncounted.");
        return NULL;
    }
    thread->id = ++thread_count;
    threads[thread->id] = thread;
    return thread;
}

Thread *thread_adopt(void)
{
    int tid = (int)SYSTEM_CALL(SYS_gettid);
    /* ld.so wipes the first thread's TLS once more after relocation. */
    if (thread_count && threads[1]->tid == tid)
        return current_thread = threads[1];
    Thread *thread = thread_count >= THREADS_BEFORE_REUSE ? find_ended() : NULL;
    if (thread || (thread = create()))
        thread->tid = tid;
    return current_thread = thread;
}

/* The old ones stay mapped: a call that was in progress at the fork still points to its own. */
void thread_forget_all(void)
{
    thread_count = 0;
}

Stamp thread_stamp(const Thread *thread, int64_t time_ns)
{
    _Static_assert(ASIDE_COUNT == 5, "copy them all");
    const int64_t *aside_ns = thread->aside_ns;
    return (Stamp){
        time_ns, 0, 0, {aside_ns[0], aside_ns[1], aside_ns[2], aside_ns[3], aside_ns[4]}};
}

Stamp thread_full_stamp(Thread *thread, int64_t time_ns)
{
    Stamp stamp = thread_stamp(thread, time_ns), *last = &thread->last_read;
    if (!last->cpu_ns || time_ns - last->time_ns > FRESH_READING_NS) {
        last->cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        last->time_ns = clock_now_ns();
        last->major_faults = clock_major_faults();
    }
    int64_t cpu_ns = last->cpu_ns + (time_ns - last->time_ns);
    stamp.cpu_ns = cpu_ns > 0 ? cpu_ns : 1;
    stamp.major_faults = last->major_faults;
    return stamp;
}

/* Moves a running figure forward, never back, and returns the step. */
static uint64_t advance(int64_t *written, int64_t figure)
{
    int64_t step = figure > *written ? figure - *written : 0;
    *written += step;
    return (uint64_t)step;
}

void thread_begin_record(Thread *thread, RecordType type, const Stamp *stamp)
{
    Stamp *last = &thread->last_written;
    if (!thread->announced) {
        thread->announced = true;
        *last = (Stamp){0};
        writer_begin(RECORD_THREAD);
        writer_number(thread->id);
        writer_number((uint64_t)thread->tid);
        writer_end();
    }
    if (stamp->aside_ns[ASIDE_BINDING] - last->aside_ns[ASIDE_BINDING] >= LEAST_BINDING_NS) {
        writer_begin(RECORD_BINDING);
        writer_number(thread->id);
        writer_number(advance(&last->aside_ns[ASIDE_BINDING], stamp->aside_ns[ASIDE_BINDING]));
        writer_end();
    }
    advance(&last->aside_ns[ASIDE_BINDING], stamp->aside_ns[ASIDE_BINDING]);
    writer_begin(type);
    writer_number(thread->id);
    writer_signed(stamp->time_ns - last->time_ns);
    last->time_ns = stamp->time_ns;
    writer_number(stamp->cpu_ns ? advance(&last->cpu_ns, stamp->cpu_ns) + 1 : 0);
    writer_number(advance(&last->major_faults, stamp->major_faults));
    for (int aside = 0; aside < ASIDE_STAMPED; aside++)
        writer_number(advance(&last->aside_ns[aside], stamp->aside_ns[aside]));
}
