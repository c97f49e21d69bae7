#include "sampler/rings.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_RINGS = 128,
    TURN_ROUNDS = 4 /* for which a thread keeps a ring that another wants */
};

int rings_allowed(void)
{
    struct rlimit limit;
    if (geteuid() == 0 || getrlimit(RLIMIT_MEMLOCK, &limit) != 0 ||
        limit.rlim_cur / perf_locked_bytes() > MOST_RINGS)
        return MOST_RINGS;
    return (int)(limit.rlim_cur / perf_locked_bytes());
}

/* The thread to take a ring from, among those whose turn is over: a blocked one, or else the one
 * that has had its ring longest. */
static Thread *find_ring_holder(const Looker *looker)
{
    Thread *holder = NULL;
    for (size_t i = 0; i < looker->watch->count; i++) {
        for (Thread *thread = looker->watch->processes[i]->threads; thread; thread = thread->next) {
            if (!thread->perf.ring || looker->round - thread->perf_round < TURN_ROUNDS)
                continue;
            if (thread->blocked)
                return thread;
            holder = !holder || thread->perf_round < holder->perf_round ? thread : holder;
        }
    }
    return holder;
}

void rings_request(Looker *looker, Thread *thread)
{
    if (thread->perf_refused)
        return;
    if (!looker->allowed.perf || !looker->most_rings) {
        looker->missing |= looker->allowed.perf ? MISSING_PERF_MEMORY : MISSING_PERF;
        return;
    }
    if (looker->ring_count >= looker->most_rings) {
        /* A thread that has just given up its buffer lets the others have their turn first. */
        bool may_ask = looker->no_ring_round != looker->round + 1 &&
                       (!thread->perf_round || looker->round - thread->perf_round > TURN_ROUNDS);
        Thread *holder = may_ask ? find_ring_holder(looker) : NULL;
        looker->no_ring_round = may_ask && !holder ? looker->round + 1 : looker->no_ring_round;
        if (!holder)
            return;
        rings_return(looker, holder);
    }
    unsigned missing = perf_open(&thread->perf, thread->tid, looker->period_ns);
    looker->ring_count += thread->perf.ring != NULL;
    thread->perf_round = looker->round;
    /* Descriptors or locked memory have run out before the allowance. */
    if (missing & (MISSING_THREADS | MISSING_PERF_MEMORY) && looker->ring_count) {
        looker->most_rings = looker->ring_count;
        return;
    }
    thread->perf_refused = !thread->perf.ring;
    looker->missing |= missing;
}

void rings_return(Looker *looker, Thread *thread)
{
    looker->ring_count -= thread->perf.ring != NULL;
    thread->perf_round = looker->round;
    perf_close(&thread->perf);
}
