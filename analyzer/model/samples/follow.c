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
    Sight *sight;
    Sightings *out;
} Follower;

static bool is_wait_for_thread(const Sighting *sighting)
{
    return sighting->target
               ? sighting->target->cause == CAUSE_THREAD && sighting->phase != PHASE_RANK_WAIT
               : stack_spins_for_thread(sighting->stack);
}

/* A pool's threads spin for a while before they sleep. */
static bool is_at_work(const Sighting *sighting)
{
    static const char *const idle[] = {"blas_thread_server", "__kmp_fork_barrier", NULL};
    const SampledStack *culprit = stack_culprit(sighting->stack);
    return sighting->phase != PHASE_BLOCKED && !stack_spins_for_thread(sighting->stack) &&
           !(culprit && stack_find(culprit, idle) == culprit);
}

/* Of a pool's threads only a few have stacks, and those speak for the rest. */
static int64_t weight_of(const Sighting *sighting, const Sighting *wait)
{
    int64_t ns =
        smaller(sighting->end_ns, wait->end_ns) - larger(sighting->start_ns, wait->start_ns);
    return !is_at_work(sighting) ? 0 : sighting->stack ? ns : ns / 4;
}

static int by_busy_time(const void *left, const void *right)
{
    const Worker *a = left, *b = right;
    return a->busy_ns != b->busy_ns ? ORDER(b->busy_ns, a->busy_ns)
                                    : ORDER(a->thread->index, b->thread->index);
}

/* Whether the thread ran, or ended, at about the end of the wait. */
static bool woke_just_before(const Sightings *own, const Sighting *wait)
{
    SIGHTINGS_BETWEEN(each, own, wait->end_ns - WAKING_NS, wait->end_ns)
    if (each->phase != PHASE_BLOCKED || each == own->items + own->count - 1)
        if (each->end_ns <= wait->end_ns + WAKING_NS)
            return true;
    return false;
}

/* A wait too short for the other thread to be sampled in detail, as at a barrier, is best known by
 * where the waiter stood. */
static Sighting stand_in(const Sighting *other, const Sighting *wait, int64_t start_ns,
                         int64_t end_ns)
{
    Sighting part = sighting_cut(other, start_ns, end_ns);
    if (!part.stack && (part.phase == PHASE_COMPUTE || part.phase == PHASE_KERNEL) &&
        wait->end_ns - wait->start_ns < WAKING_NS) {
        part.stack = wait->stack;
        part.owner = wait->owner;
    }
    return part;
}

/* Gives what is still a wait for a thread to what `other` did meanwhile. */
static Sightings overlay(Arena *arena, const Sightings *parts, const Sightings *other,
                         bool blocks_too)
{
    Sightings result = {0};
    ARRAY_EACH (part, parts) {
        int64_t now_ns = part->start_ns, end_ns = is_wait_for_thread(part) ? part->end_ns : now_ns;
        SIGHTINGS_BETWEEN(each, other, now_ns, end_ns)
        {
            if (now_ns == end_ns || is_wait_for_thread(each) ||
                !(is_at_work(each) || (blocks_too && each->phase == PHASE_BLOCKED)))
                continue;
            if (each->start_ns > now_ns)
                *ARRAY_PUSH(arena, &result) = sighting_cut(part, now_ns, each->start_ns);
            *ARRAY_PUSH(arena, &result) = stand_in(each, part, now_ns, end_ns);
            now_ns = smaller(each->end_ns, end_ns);
        }
        if (now_ns < part->end_ns)
            *ARRAY_PUSH(arena, &result) = sighting_cut(part, now_ns, part->end_ns);
    }
    return result;
}

/* If the thread was still waiting when it was last seen, nothing woke it. */
static bool ever_ended(Sight *sight, const Sighting *wait)
{
    return wait->end_ns < wait->thread->end_ns || !known(sight->samples->stopped_ns);
}

static void follow_to_workers(const Follower *follower, const Sighting *wait)
{
    Sight *sight = follower->sight;
    Arena scratch = {0};
    ARRAY(Worker) workers = {0}, wakers = {0};
    ARRAY_EACH (thread, &wait->thread->program->threads) {
        if (*thread == wait->thread || (*thread)->end_ns <= wait->start_ns ||
            (*thread)->start_ns >= wait->end_ns)
            continue;
        const Sightings *own = sightings_own(sight, *thread);
        Worker worker = {*thread, 0};
        SIGHTINGS_BETWEEN(each, own, wait->start_ns, wait->end_ns)
        worker.busy_ns += weight_of(each, wait);
        if (worker.busy_ns)
            *ARRAY_PUSH(&scratch, &workers) = worker;
        if (ever_ended(sight, wait) && woke_just_before(own, wait))
            *ARRAY_PUSH(&scratch, &wakers) = worker;
    }
    ARRAY_SORT(&workers, by_busy_time);
    Sightings parts = {0};
    *ARRAY_PUSH(&scratch, &parts) = *wait;
    for (size_t i = 0; i < workers.count && i < MOST_WORKERS; i++)
        parts = overlay(&scratch, &parts, sightings_own(sight, workers.items[i].thread), false);
    /* Of several, any might be a timer's thread that has nothing to do with it. */
    if (wakers.count == 1)
        parts = overlay(&scratch, &parts, sightings_own(sight, wakers.items->thread), true);
    ARRAY_EACH (part, &parts)
        *ARRAY_PUSH(sight->arena, follower->out) = *part;
    arena_free(&scratch);
}

static const SampledThread *named_thread(const Sighting *wait)
{
    ARRAY_EACH (thread, &wait->thread->program->threads)
        if (wait->target && (*thread)->tid == wait->target->other && *thread != wait->thread)
            return *thread;
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most DEEPEST deep */
static void follow(const Follower *follower, const Sighting *sighting, int depth)
{
    Arena *arena = follower->sight->arena;
    if (!is_wait_for_thread(sighting) || depth == DEEPEST ||
        sighting->end_ns - sighting->start_ns < LEAST_FOLLOWED_NS) {
        *ARRAY_PUSH(arena, follower->out) = *sighting;
        return;
    }
    const SampledThread *named = named_thread(sighting);
    if (!named) {
        follow_to_workers(follower, sighting);
        return;
    }
    const Sightings *own = sightings_own(follower->sight, named);
    int64_t now_ns = sighting->start_ns;
    SIGHTINGS_BETWEEN(each, own, now_ns, sighting->end_ns)
    {
        Sighting part = sighting_cut(each, now_ns, sighting->end_ns);
        if (part.start_ns > now_ns)
            *ARRAY_PUSH(arena, follower->out) = sighting_cut(sighting, now_ns, part.start_ns);
        follow(follower, &part, depth + 1);
        now_ns = part.end_ns;
    }
    if (now_ns < sighting->end_ns)
        *ARRAY_PUSH(arena, follower->out) = sighting_cut(sighting, now_ns, sighting->end_ns);
}

const Sightings *sightings_followed(Sight *sight, const SampledThread *thread)
{
    const Sightings *own = sightings_own(sight, thread);
    if (thread->program->threads.count == 1)
        return own;
    if (!sight->followed[thread->index]) {
        Follower follower = {sight,
                             sight->followed[thread->index] = ARENA_NEW(sight->arena, Sightings)};
        ARRAY_EACH (sighting, own)
            follow(&follower, sighting, 0);
    }
    return sight->followed[thread->index];
}
