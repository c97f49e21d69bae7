/* The time between a thread's samples, divided by the kernel's counters. */
#pragma once

#include "recording/samples.h"

enum {
    LONG_BLOCK_NS = 50 * MILLISECOND
};

/* The nearest sample that has a stack and was not blocked, and the number of intervals with CPU
 * time in between. */
typedef struct {
    const Sample *sample;
    int distance;
} Neighbour;

/* The time from one sample to the next. */
typedef struct {
    const Sample *sample;
    int64_t start_ns, user_ns, kernel_ns, queue_ns, blocked_ns;
    Neighbour before, after;
    const SampledTarget *reading; /* what its kernel time went to reading, or NULL */
} Interval;

typedef struct {
    const SampledThread *thread;
    bool has_perf;
    Interval *items; /* one for each sample, ending with it */
    size_t count;
} Intervals;

Intervals intervals_of(Arena *arena, const Samples *samples, const SampledThread *thread);

static inline bool is_blocked(const Sample *sample)
{
    return sample->target && sample->target->cause != CAUSE_RUNNING &&
           sample->target->cause != CAUSE_PAGING;
}

static inline bool is_paging(const SampledTarget *target)
{
    return target->cause == CAUSE_PAGE_FAULT || target->cause == CAUSE_PAGING;
}
