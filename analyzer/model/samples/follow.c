/* Follows a thread's wait on a futex to the thread that it was waiting for. A join and a mutex name
 * that thread. For the rest it is the busiest, or else one that woke just before the waiter did. */
#include "model/samples/stack.h"
#include "model/samples/thread.h"

enum {
    DEEPEST = 4,
    LEAST_FOLLOWED_NS = MILLISECOND,
    MOST_WORKERS = 8,
    /* A thread that is idle is looked at only every few periods. */
    WAKING_NS = 30 * MILLISECOND
};

typedef struct {
    const SampledThread *thread;
    int64_t busy_ns;
} Worker;

typedef struct {
    Observer *observer;
    Observations *out;
} Follower;

static bool is_wait_for_thread(const Observation *observation)
{
    return observation->target
               ? observation->target->cause == CAUSE_THREAD && observation->phase != PHASE_RANK_WAIT
               : stack_spins_for_thread(observation->stack);
}

/* A pool's threads spin for a while before they sleep. */
static bool is_at_work(const Observation *observation)
{
    static const char *const idle[] = {"blas_thread_server", "__kmp_fork_barrier", NULL};
    const SampledStack *culprit = stack_culprit(observation->stack);
    return observation->phase != PHASE_BLOCKED && !stack_spins_for_thread(observation->stack) &&
           !(culprit && stack_find(culprit, idle) == culprit);
}

/* Only a few of a pool's threads have stacks, so those weigh more than the rest. */
static int64_t weight_of(const Observation *observation, const Observation *wait)
{
    int64_t ns =
        smaller(observation->end_ns, wait->end_ns) - larger(observation->start_ns, wait->start_ns);
    return !is_at_work(observation) ? 0 : observation->stack ? ns : ns / 4;
}

static int by_busy_time(const void *left, const void *right)
{
    const Worker *a = left, *b = right;
    return a->busy_ns != b->busy_ns ? ORDER(b->busy_ns, a->busy_ns)
                                    : ORDER(a->thread->index, b->thread->index);
}

/* Whether the thread ran, or ended, at about the end of the wait. */
static bool woke_just_before(const Observations *own, const Observation *wait)
{
    OBSERVATIONS_BETWEEN(each, own, wait->end_ns - WAKING_NS, wait->end_ns)
    if (each->phase != PHASE_BLOCKED || each == own->items + own->count - 1)
        if (each->end_ns <= wait->end_ns + WAKING_NS)
            return true;
    return false;
}

/* A short wait, as at a barrier, leaves the other thread with no stack. The waiter's own stack then
 * names the work. */
static Observation part_of_other(const Observation *other, const Observation *wait,
                                 int64_t start_ns, int64_t end_ns)
{
    Observation part = observation_cut(other, start_ns, end_ns);
    if (!part.stack && (part.phase == PHASE_COMPUTE || part.phase == PHASE_KERNEL) &&
        wait->end_ns - wait->start_ns < WAKING_NS) {
        part.stack = wait->stack;
        part.owner = wait->owner;
    }
    return part;
}

/* Replaces the remaining waits for a thread with what `other` did meanwhile. */
static Observations overlay(Arena *arena, const Observations *parts, const Observations *other,
                            bool blocks_too)
{
    Observations result = {0};
    ARRAY_EACH (part, parts) {
        int64_t now_ns = part->start_ns, end_ns = is_wait_for_thread(part) ? part->end_ns : now_ns;
        OBSERVATIONS_BETWEEN(each, other, now_ns, end_ns)
        {
            if (now_ns == end_ns || is_wait_for_thread(each) ||
                !(is_at_work(each) || (blocks_too && each->phase == PHASE_BLOCKED)))
                continue;
            if (each->start_ns > now_ns)
                *ARRAY_PUSH(arena, &result) = observation_cut(part, now_ns, each->start_ns);
            *ARRAY_PUSH(arena, &result) = part_of_other(each, part, now_ns, end_ns);
            now_ns = smaller(each->end_ns, end_ns);
        }
        if (now_ns < part->end_ns)
            *ARRAY_PUSH(arena, &result) = observation_cut(part, now_ns, part->end_ns);
    }
    return result;
}

/* If the thread was still waiting when it was last seen, nothing woke it. */
static bool ever_ended(Observer *observer, const Observation *wait)
{
    return wait->end_ns < wait->thread->end_ns || !known(observer->samples->stopped_ns);
}

static void follow_to_workers(const Follower *follower, const Observation *wait)
{
    Observer *observer = follower->observer;
    Arena scratch = {0};
    ARRAY(Worker) workers = {0}, wakers = {0};
    ARRAY_EACH (thread, &wait->thread->program->threads) {
        if (*thread == wait->thread || (*thread)->end_ns <= wait->start_ns ||
            (*thread)->start_ns >= wait->end_ns)
            continue;
        const Observations *own = observations_own(observer, *thread);
        Worker worker = {*thread, 0};
        OBSERVATIONS_BETWEEN(each, own, wait->start_ns, wait->end_ns)
        worker.busy_ns += weight_of(each, wait);
        if (worker.busy_ns)
            *ARRAY_PUSH(&scratch, &workers) = worker;
        if (ever_ended(observer, wait) && woke_just_before(own, wait))
            *ARRAY_PUSH(&scratch, &wakers) = worker;
    }
    ARRAY_SORT(&workers, by_busy_time);
    Observations parts = {0};
    *ARRAY_PUSH(&scratch, &parts) = *wait;
    for (size_t i = 0; i < workers.count && i < MOST_WORKERS; i++)
        parts =
            overlay(&scratch, &parts, observations_own(observer, workers.items[i].thread), false);
    /* If several threads woke, any of them might be an unrelated timer, so none is followed. */
    if (wakers.count == 1)
        parts = overlay(&scratch, &parts, observations_own(observer, wakers.items->thread), true);
    ARRAY_EACH (part, &parts)
        *ARRAY_PUSH(observer->arena, follower->out) = *part;
    arena_free(&scratch);
}

static const SampledThread *named_thread(const Observation *wait)
{
    ARRAY_EACH (thread, &wait->thread->program->threads)
        if (wait->target && (*thread)->tid == wait->target->other && *thread != wait->thread)
            return *thread;
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST deep */
static void follow(const Follower *follower, const Observation *observation, int depth)
{
    Arena *arena = follower->observer->arena;
    if (!is_wait_for_thread(observation) || depth == DEEPEST ||
        observation->end_ns - observation->start_ns < LEAST_FOLLOWED_NS) {
        *ARRAY_PUSH(arena, follower->out) = *observation;
        return;
    }
    const SampledThread *named = named_thread(observation);
    if (!named) {
        follow_to_workers(follower, observation);
        return;
    }
    const Observations *own = observations_own(follower->observer, named);
    int64_t now_ns = observation->start_ns;
    OBSERVATIONS_BETWEEN(each, own, now_ns, observation->end_ns)
    {
        Observation part = observation_cut(each, now_ns, observation->end_ns);
        if (part.start_ns > now_ns)
            *ARRAY_PUSH(arena, follower->out) = observation_cut(observation, now_ns, part.start_ns);
        follow(follower, &part, depth + 1);
        now_ns = part.end_ns;
    }
    if (now_ns < observation->end_ns)
        *ARRAY_PUSH(arena, follower->out) =
            observation_cut(observation, now_ns, observation->end_ns);
}

const Observations *observations_followed(Observer *observer, const SampledThread *thread)
{
    const Observations *own = observations_own(observer, thread);
    if (thread->program->threads.count == 1)
        return own;
    if (!observer->followed[thread->index]) {
        Follower follower = {observer, observer->followed[thread->index] =
                                           ARENA_NEW(observer->arena, Observations)};
        ARRAY_EACH (observation, own)
            follow(&follower, observation, 0);
    }
    return observer->followed[thread->index];
}
