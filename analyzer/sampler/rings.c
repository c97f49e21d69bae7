#include "sampler/rings.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_RINGS = 128,
    TURN_ROUNDS = 4 /* for which a running thread keeps one that another wants */
};

int rings_allowed(void)
{
    struct rlimit limit;
    if (geteuid() == 0 || getrlimit(RLIMIT_MEMLOCK, &limit) != 0 ||
        limit.rlim_cur / perf_locked_bytes() > MOST_RINGS)
        return MOST_RINGS;
    return (int)(limit.rlim_cur / perf_locked_bytes());
}

/* A thread that is blocked, or else the one whose turn began first, if that turn is over. */
static Thread *find_donor(const Looker *looker)
{
    Thread *donor = NULL;
    for (size_t i = 0; i < looker->watch->count; i++) {
        for (Thread *thread = looker->watch->processes[i]->threads; thread; thread = thread->next) {
            if (!thread->perf.ring || looker->round - thread->perf_round < TURN_ROUNDS)
                continue;
            if (thread->blocked)
                return thread;
            donor = !donor || thread->perf_round < donor->perf_round ? thread : donor;
        }
    }
    return donor;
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
        bool may_ask = looker->crowded_round != looker->round + 1 &&
                       (!thread->perf_round || looker->round - thread->perf_round > TURN_ROUNDS);
        Thread *donor = may_ask ? find_donor(looker) : NULL;
        looker->crowded_round = may_ask && !donor ? looker->round + 1 : looker->crowded_round;
        if (!donor)
            return;
        rings_return(looker, donor);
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
