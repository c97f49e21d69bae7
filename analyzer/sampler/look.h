/* One round of sampling: a look at each thread that may have done something since the last. */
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
    Allowed allowed;
    int ring_count, most_rings;
    int64_t crowded_round; /* + 1: in which no thread had a ring to give up */
    unsigned missing;
    Memory memory;
    Snapshot snapshot;
    Description description;
    Frames frames, python_frames;
} Looker;

void look_at_all(Looker *looker);
/* A thread that stays blocked gets no samples. This gives each one that says so, up to its last
 * look. */
void look_catch_up(Looker *looker, bool main_threads_only);
