/* One round of sampling. A look is one reading of a thread's counters in /proc. Each thread that
 * may have run since the last round gets a look, and a sample if it has run. */
#pragma once

#include <sched.h>

#include "sampler/descriptor.h"
#include "sampler/log.h"
#include "sampler/sandbox.h"

/* Zeroed at first, but for `log`, `watch`, `allowed` and `most_rings`. It is too large for a stack.
 */
typedef struct {
    Log *log;
    Watch *watch;
    int64_t round, period_ns;
    int64_t active_ns; /* when a main thread was last seen to have run */
    cpu_set_t busy;    /* the CPUs of the threads that this round found running */
    int64_t used_ns;   /* of CPU time, by the whole command */
    SafeCalls allowed;
    int ring_count, most_rings;
    int64_t no_ring_round; /* 1 + the last round in which no thread had a ring to give up */
    unsigned missing;
    Memory memory;
    Snapshot snapshot;
    Description description;
    Frames frames, python_frames;
} Looker;

void look_at_all(Looker *looker);
/* A thread that stays blocked gets no samples. This adds a sample for each such thread, to show
 * that it was still blocked at its last look. */
void look_catch_up(Looker *looker, bool main_threads_only);
