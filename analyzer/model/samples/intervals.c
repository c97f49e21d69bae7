#include "model/samples/intervals.h"

#include "base/text.h"

enum {
    /* The sampler looks for the file only after so many samples in the kernel. */
    NEAR_READING = 4,
    /* Copying from the page cache runs at gigabytes a second. Kernel time that read far less than
     * that went to something else. */
    LEAST_BYTES_PER_MICROSECOND = 100,
    /* System time is coarse. With this much of it, a loop that reads does nothing else. */
    ONLY_READING_PERCENT = 80
};

static int64_t take(int64_t *from, int64_t most)
{
    int64_t taken = smaller(*from, most);
    *from -= taken;
    return taken;
}

/* Counters move late: CPU time at the next timer tick, and run-queue time when the wait is over. So
 * what does not fit in an interval belongs to those before it. */
static void divide_time(Intervals *all)
{
    int64_t cpu_ns = 0, system_ns = 0, queue_ns = 0;
    for (size_t i = all->count; i--;) {
        Interval *interval = &all->items[i];
        const Sample *sample = interval->sample = &all->thread->samples.items[i];
        interval->start_ns = i ? sample[-1].ns : all->thread->start_ns;
        int64_t wall_ns = sample->ns - interval->start_ns;
        figure_add(&cpu_ns, sample->cpu_ns);
        figure_add(&system_ns, sample->system_ns);
        figure_add(&queue_ns, sample->queue_ns);
        int64_t used_ns = take(&cpu_ns, wall_ns);
        interval->kernel_ns = take(&system_ns, used_ns);
        interval->user_ns = used_ns - interval->kernel_ns;
        interval->queue_ns = take(&queue_ns, wall_ns - used_ns);
        interval->blocked_ns = wall_ns - used_ns - interval->queue_ns;
    }
}

static Neighbour pass(Neighbour neighbour, const Interval *interval)
{
    const Sample *sample = interval->sample;
    if (sample->stack && (!is_blocked(sample) || is_paging(sample->target)))
        return (Neighbour){sample, 0};
    if (interval->blocked_ns > LONG_BLOCK_NS)
        return (Neighbour){0};
    neighbour.distance += interval->user_ns + interval->kernel_ns > 0;
    return neighbour;
}

static void find_neighbours(Intervals *all)
{
    Neighbour before = {0}, after = {0};
    for (size_t i = 0, j = all->count - 1; i < all->count; i++, j--) {
        all->items[i].before = before = pass(before, &all->items[i]);
        all->items[j].after = after = pass(after, &all->items[j]);
    }
}

static const SampledTarget *open_file_of(const Intervals *all, size_t index)
{
    for (size_t i = index; i < all->count && i <= index + NEAR_READING; i++) {
        const SampledTarget *target = all->items[i].sample->target;
        if (target && (target->cause == CAUSE_RUNNING || target->cause == CAUSE_READ))
            return target;
    }
    return NULL;
}

static bool reads_much(const Interval *interval)
{
    return interval->sample->read_bytes / LEAST_BYTES_PER_MICROSECOND >
           (interval->user_ns + interval->kernel_ns) / MICROSECOND;
}

/* Counts all the CPU time of a reading loop as kernel time, if nearly all of it was. A sample for
 * which perf gave no stack was in the kernel too, whatever the counter says. */
static void round_up_reading(const Intervals *all, Interval *intervals, size_t count)
{
    int64_t kernel_ns = 0, user_ns = 0, stackless_ns = 0;
    for (Interval *each = intervals; each < intervals + count; each++) {
        kernel_ns += reads_much(each) ? each->kernel_ns : 0;
        user_ns += reads_much(each) ? each->user_ns : 0;
        if (reads_much(each) && !each->sample->stack && all->has_perf)
            stackless_ns += each->kernel_ns + each->user_ns;
    }
    if (larger(kernel_ns, stackless_ns) <
        figure_share(kernel_ns + user_ns, ONLY_READING_PERCENT, 100))
        return;
    for (Interval *each = intervals; each < intervals + count; each++)
        if (reads_much(each))
            each->kernel_ns += take(&each->user_ns, INT64_MAX);
}

/* One long read() counts its bytes only when it returns, so a run of samples is judged as one. */
static void find_reading(Intervals *all)
{
    for (size_t first = 0, end; first < all->count; first = end) {
        const SampledTarget *target = open_file_of(all, first), *next;
        int64_t bytes = 0, kernel_ns = 0;
        end = first + 1;
        while (target && (next = open_file_of(all, end)) && text_equal(next->path, target->path))
            end++;
        end += target && end < all->count;
        for (size_t i = first; i < end; i++) {
            figure_add(&bytes, all->items[i].sample->read_bytes);
            kernel_ns += all->items[i].kernel_ns;
        }
        bool read_enough = bytes / LEAST_BYTES_PER_MICROSECOND > kernel_ns / MICROSECOND;
        for (size_t i = first; read_enough && i < end; i++)
            all->items[i].reading = target;
        if (read_enough)
            round_up_reading(all, all->items + first, end - first);
    }
}

Intervals intervals_of(Arena *arena, const Samples *samples, const SampledThread *thread)
{
    Intervals all = {thread, !(samples->missing & (MISSING_PERF | MISSING_PERF_MEMORY)),
                     arena_alloc(arena, thread->samples.count, sizeof(Interval)),
                     thread->samples.count};
    divide_time(&all);
    find_neighbours(&all);
    find_reading(&all);
    return all;
}
