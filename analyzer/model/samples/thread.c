/* The kernel's counters say how much of the time between two samples went to computing, to waiting
 * for a CPU and to being blocked. The samples only give each part its owner. */
#include "model/samples/thread.h"

#include "model/samples/intervals.h"
#include "model/samples/stack.h"

enum {
    /* A stretch with no sample of its own borrows the nearest sample of the same state, if that is
     * at most this many samples away. */
    NEAR_BLOCKED = 8,
    NEAR_RUNNING = 2
};

typedef struct {
    Observer *observer;
    const SampledThread *thread;
    Intervals intervals;
    Observations *observations;
    size_t last_read; /* in `observations`, plus one */
} Builder;

/* Paging counts as blocking too: from a fast disk, a thread pages in a great deal and is seldom
 * seen blocked. */
static bool shows_a_block(const Sample *sample)
{
    return sample->target && sample->target->cause != CAUSE_RUNNING;
}

/* perf may not see a thread while it is in the kernel. For a long gap, only the frames that are the
 * same on both sides of it are sure. */
static const SampledStack *running_stack(const Interval *interval)
{
    Neighbour before = interval->before, after = interval->after;
    if (before.sample && after.sample && before.distance + after.distance > 2 * NEAR_RUNNING + 1)
        return stack_common(before.sample->stack, after.sample->stack);
    Neighbour nearer =
        !after.sample || (before.sample && before.distance < after.distance) ? before : after;
    return nearer.sample && nearer.distance <= NEAR_RUNNING + 1 ? nearer.sample->stack
                                                                : interval->sample->stack;
}

/* The blocked sample that explains an interval's time off the CPU, or NULL. Between two running
 * samples, there must be a blocked sample nearby on both sides. */
static const Sample *nearest_blocked(const Builder *builder, size_t index)
{
    const Sample *nearest = NULL;
    bool before = false, after = false;
    for (size_t step = 0; step <= NEAR_BLOCKED; step++) {
        const Sample *left = step <= index ? builder->intervals.items[index - step].sample : NULL;
        const Sample *right = index + step < builder->intervals.count
                                  ? builder->intervals.items[index + step].sample
                                  : NULL;
        before |= left && shows_a_block(left);
        after |= right && shows_a_block(right);
        nearest = nearest ? nearest : before ? left : after ? right : NULL;
        if (before && (after || step <= 1))
            return nearest;
    }
    return NULL;
}

static Phase phase_of(const Builder *builder, const SampledTarget *target)
{
    /* perf names the file of every fault that reads one. */

    if (is_paging(target))
        return *target->path || !builder->intervals.has_perf ? PHASE_READ : PHASE_BLOCKED;
    return target->cause >= CAUSE_RUNNING && target->cause <= CAUSE_METADATA ? PHASE_READ
                                                                             : PHASE_BLOCKED;
}

static Owner owner_of(const Builder *builder, const Observation *observation)
{
    const SampledTarget *target = observation->target;
    if (observation->phase == PHASE_RANK_WAIT)
        return (Owner){OWNER_FUNCTION,
                       stack_rank_wait_name(builder->observer->arena, observation->stack), NULL};
    if (target && *target->peer)
        return (Owner){OWNER_PEER, target->peer, NULL};
    if (target && *target->path)
        return (Owner){OWNER_FILE, target->path, NULL};
    if (target && target->cause == CAUSE_PIPE && *target->detail)
        return (Owner){OWNER_PROGRAM, target->detail, NULL};
    return stack_owner(builder->observer->arena, observation->stack, builder->thread->program->exe);
}

/* PHASE_NO_CPU stands for computing that had to wait for a CPU. */
static void add(Builder *builder, int64_t ns, Phase phase, const SampledStack *stack,
                const SampledTarget *target)
{
    Observations *observations = builder->observations;
    Observation *last = observations->count ? &observations->items[observations->count - 1] : NULL;
    if (ns <= 0)
        return;
    bool queued = phase == PHASE_NO_CPU;
    phase = stack_rank_wait(stack) ? PHASE_RANK_WAIT : queued ? PHASE_COMPUTE : phase;
    if (!last || last->phase != phase || last->queued != queued || last->stack != stack ||
        last->target != target) {
        int64_t start_ns = last ? last->end_ns : builder->thread->start_ns;
        last = ARRAY_PUSH(builder->observer->arena, observations);
        *last = (Observation){phase,    queued,   {0}, builder->thread, stack, target,
                              start_ns, start_ns, 0};
        last->owner = owner_of(builder, last);
    }
    last->end_ns += ns;
    builder->last_read = phase == PHASE_READ ? observations->count : builder->last_read;
}

static void add_blocked(Builder *builder, int64_t ns, const Sample *sample)
{
    if (sample)
        add(builder, ns, phase_of(builder, sample->target), sample->stack, sample->target);
}

static void add_bytes(Builder *builder, const Interval *interval)
{
    Observation *read =
        builder->last_read ? &builder->observations->items[builder->last_read - 1] : NULL;
    if (read && interval->start_ns - read->end_ns < LONG_BLOCK_NS)
        figure_add(&read->bytes, is_paging(read->target) ? interval->sample->mapped_bytes
                                                         : interval->sample->read_bytes);
}

static void add_interval(Builder *builder, size_t index)
{
    const Interval *interval = &builder->intervals.items[index];
    const Sample *sample = interval->sample, *near = nearest_blocked(builder, index);
    const Sample *left = index && is_blocked(sample - 1) ? sample - 1 : NULL;
    const SampledStack *stack = running_stack(interval);
    int64_t early_ns = !left ? 0 : interval->blocked_ns / (is_blocked(sample) ? 2 : 1);
    /* A thread that stays blocked has one interval for all that time, which keeps its order. */
    bool is_same_block = left && left->target == sample->target && left->stack == sample->stack;
    early_ns = is_same_block ? interval->blocked_ns : early_ns;
    add_blocked(builder, early_ns, left);
    add(builder, interval->queue_ns, PHASE_NO_CPU, stack, NULL);
    /* Time that no counter has and no sample explains is a hypervisor's or an interrupt's. */
    int64_t stolen_ns = near ? 0 : interval->blocked_ns;
    int64_t kernel_ns = interval->kernel_ns + figure_share(stolen_ns, interval->kernel_ns,
                                                           interval->kernel_ns + interval->user_ns);
    add(builder, interval->user_ns + interval->kernel_ns + stolen_ns - kernel_ns, PHASE_COMPUTE,
        stack, NULL);
    if (interval->reading)
        add(builder, kernel_ns, PHASE_READ, stack, interval->reading);
    else if (near && (left || near == sample || is_paging(near->target)) &&
             phase_of(builder, near->target) == PHASE_READ)
        add_blocked(builder, kernel_ns, near);
    else
        add(builder, kernel_ns, PHASE_KERNEL, stack, NULL);
    add_blocked(builder, interval->blocked_ns - early_ns, near);
    add_bytes(builder, interval);
}

const Observations *observations_own(Observer *observer, const SampledThread *thread)
{
    if (observer->own[thread->index])
        return observer->own[thread->index];
    Arena scratch = {0};
    Builder builder = {observer, thread, intervals_of(&scratch, observer->samples, thread),
                       .observations = ARENA_NEW(observer->arena, Observations)};
    for (size_t i = 0; i < builder.intervals.count; i++)
        add_interval(&builder, i);
    arena_free(&scratch);
    return observer->own[thread->index] = builder.observations;
}

const Observation *observations_after(const Observations *observations, int64_t ns)
{
    return observations->count ? observations->items + ARRAY_FIRST_ENDING_AFTER(observations, ns)
                               : NULL;
}

Observation observation_cut(const Observation *observation, int64_t start_ns, int64_t end_ns)
{
    Observation part = *observation;
    part.start_ns = larger(start_ns, observation->start_ns);
    part.end_ns = smaller(end_ns, observation->end_ns);
    part.bytes = figure_share(observation->bytes, part.end_ns - part.start_ns,
                              observation->end_ns - observation->start_ns);
    return part;
}
