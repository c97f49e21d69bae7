#include "cuda/launches.h"

#include "record/context.h"
#include "record/held.h"
#include "record/recorder.h"
#include "record/totals.h"
#include "record/writer.h"

enum {
    SHORTEST_BURST_NS = 25 * 1000 * 1000,
    BURSTS_IN_AGE = 64
};

static struct {
    int64_t start_ns, end_ns; /* 0 while no burst is open */
    int64_t due_ns;           /* a call that begins after this opens the next burst */
    uint64_t written;         /* launches, in all the bursts before this one */
} burst;

/* `later` launches have been counted that belong to the next burst. */
static void write_burst(uint64_t later)
{
    uint64_t total = totals_driver_launches() - later;
    int64_t end_ns = __atomic_load_n(&burst.end_ns, __ATOMIC_RELAXED);
    if (!burst.start_ns || end_ns < burst.start_ns)
        return;
    writer_begin(RECORD_LAUNCHES);
    writer_number((uint64_t)burst.start_ns);
    writer_number((uint64_t)(end_ns - burst.start_ns));
    writer_number(total > burst.written ? total - burst.written : 0);
    writer_end();
    held_note_launches(burst.start_ns, end_ns);
    burst.written = total;
}

void launches_note(int64_t start_ns, int64_t end_ns, bool is_launch)
{
    Thread *thread =
        start_ns >= __atomic_load_n(&burst.due_ns, __ATOMIC_RELAXED) ? recorder_enter() : NULL;
    if (thread && start_ns >= burst.due_ns) {
        int64_t length_ns = (start_ns - context_origin_ns()) / BURSTS_IN_AGE;
        write_burst(is_launch);
        thread->wants_flush |= burst.start_ns != 0;
        burst.start_ns = start_ns;
        burst.due_ns = start_ns + (length_ns > SHORTEST_BURST_NS ? length_ns : SHORTEST_BURST_NS);
    }
    __atomic_store_n(&burst.end_ns, end_ns, __ATOMIC_RELAXED);
    if (thread)
        recorder_leave(thread);
}

void launches_write(void)
{
    write_burst(0);
    burst.start_ns = burst.due_ns = 0;
}

void launches_forget(void)
{
    burst = (__typeof__(burst)){0};
}
