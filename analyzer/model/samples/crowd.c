#include "model/samples/crowd.h"

#include "base/text.h"

enum {
    PROBES = 9,
    /* A thread is at work if it ran or queued for over a quarter of the time this near a probe. */
    NEAR_NS = 100 * MILLISECOND
};

/* Takes the next range off a list such as "0-3,8". */
static bool next_range(const char **list, long *first, long *last)
{
    char *end;
    *first = strtol(*list, &end, 10);
    if (end == *list)
        return false;
    *last = *end == '-' ? strtol(end + 1, &end, 10) : *first;
    *list = end + (*end != '\0');
    return true;
}

static bool lists_meet(const char *a, const char *b)
{
    for (long first, last, other_first, other_last; next_range(&a, &first, &last);)
        for (const char *rest = b; next_range(&rest, &other_first, &other_last);)
            if (first <= other_last && other_first <= last)
                return true;
    return false;
}

static const SampledCpus *cpus_near(const SampledThread *thread, int64_t ns)
{
    const SampledCpus *nearest = NULL;
    ARRAY_EACH (cpus, &thread->cpus)
        nearest = !nearest || llabs(cpus->ns - ns) < llabs(nearest->ns - ns) ? cpus : nearest;
    return nearest;
}

static bool is_at_work(const SampledThread *thread, int64_t ns)
{
    if (ns < thread->start_ns || ns > thread->end_ns)
        return false;
    int64_t busy_ns = 0, all_ns = 0, last_ns = thread->start_ns;
    ARRAY_EACH (sample, &thread->samples) {
        if (sample->ns > ns - NEAR_NS && last_ns < ns + NEAR_NS) {
            figure_add(&busy_ns, sample->cpu_ns + sample->queue_ns);
            all_ns += smaller(sample->ns - last_ns, 2 * (int64_t)NEAR_NS);
        }
        last_ns = sample->ns;
    }
    return busy_ns > all_ns / 4;
}

static Crowd probe(const Sampled *sampled, const Moment *moment)
{
    const Observation *observation = moment->observation;
    int64_t ns = observation->start_ns + (observation->end_ns - observation->start_ns) / 2;
    Crowd crowd = {.cpus = cpus_near(observation->thread, ns)};
    if (!crowd.cpus)
        return crowd;
    crowd.machine_ready = crowd.cpus->machine_ready;
    ARRAY_EACH (seen, sampled_programs(sampled)) {
        int64_t before = crowd.threads;
        if (!text_equal(seen->host, moment->node->host))
            continue;
        /* Threads that share a crowded CPU all queue for it, and so have their CPUs noted. */
        ARRAY_EACH (thread, &seen->program->threads) {
            const SampledCpus *cpus = cpus_near(*thread, ns);
            crowd.threads +=
                *thread == observation->thread ||
                (cpus && lists_meet(cpus->list, crowd.cpus->list) && is_at_work(*thread, ns));
        }
        crowd.processes += crowd.threads > before;
    }
    crowd.threads = larger(crowd.threads, 1);
    crowd.processes = larger(crowd.processes, 1);
    return crowd;
}

static int by_size(const void *left, const void *right)
{
    const Crowd *a = left, *b = right;
    return a->threads != b->threads ? ORDER(a->threads, b->threads)
                                    : ORDER(a->machine_ready, b->machine_ready);
}

Crowd crowd_during(const Sampled *sampled, const Moments *queued)
{
    int64_t total_ns = 0, passed_ns = 0, next = 0;
    ARRAY_EACH (moment, queued)
        total_ns += moment->end_ns - moment->start_ns;
    Crowd crowds[PROBES] = {0};
    size_t count = 0;
    ARRAY_EACH (moment, queued) {
        passed_ns += moment->end_ns - moment->start_ns;
        for (; next < PROBES &&
               passed_ns >= figure_share(total_ns, 2 * next + 1, 2 * (int64_t)PROBES);
             next++) {
            crowds[count] = probe(sampled, moment);
            count += crowds[count].cpus != NULL;
        }
    }
    qsort(crowds, count, sizeof *crowds, by_size);
    return crowds[count / 2];
}
