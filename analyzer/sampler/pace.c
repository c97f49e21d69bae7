#include "sampler/pace.h"

#define LEAST_PERIOD_NS (5 * MILLISECOND)
#define MOST_PERIOD_NS SECOND
#define BUSY_WRITE_NS (10 * SECOND)
#define IDLE_WRITE_NS SECOND
#define IDLE_NS (100 * MILLISECOND)
#define STOPPING_WRITE_NS (250 * MILLISECOND)
#define ASLEEP_PERIOD_NS (20 * MILLISECOND)

enum {
    /* The period is this many times the cost of a round, for each CPU that the command has a
     * process for. The three cases: the command uses all its CPUs, other work uses the rest, or a
     * CPU is idle. */
    FULL_COST_FACTOR = 160,
    SHARED_COST_FACTOR = 100,
    SPARE_COST_FACTOR = 60,
    /* What waking the sampler and perf's interrupt add to a round, in a virtual machine. */
    WAKING_NS = 30 * MICROSECOND,
    SPARE_CPU_WINDOW_NS = 100 * MILLISECOND,
    MOST_CPUS = 20,
    /* The period is also at least the run's age divided by AGE_FACTOR, and doubles with each
     * DOUBLING_BYTES of records. Only the doubling takes it past MOST_PERIOD_NS, so the file grows
     * with the logarithm of the run's length, and sampling never has to stop. */
    AGE_FACTOR = 2000,
    DOUBLING_BYTES = 512 * 1024,
    MOST_DOUBLINGS = 24,
    /* While no thread runs, the period grows to the length of that pause divided by this. */
    PAUSE_FACTOR = 50,
    MOST_PENDING_BYTES = 4 * 1024 * 1024
};

void pace_start(Pace *pace, Looker *looker, int64_t now_ns)
{
    *pace = (Pace){now_ns, now_ns, .judged_ns = now_ns, .ran_ns = now_ns,
                   .usual_cost_ns = LEAST_PERIOD_NS / SHARED_COST_FACTOR};
    sched_getaffinity(0, sizeof pace->allowed, &pace->allowed);
    looker->period_ns = LEAST_PERIOD_NS;
}

/* The kernel tends to wake a thread where it last ran, even if another is running there. */
static void move_to_idle_cpu(const Pace *pace, const Looker *looker)
{
    cpu_set_t free;
    CPU_XOR(&free, &pace->allowed, &looker->busy);
    CPU_AND(&free, &free, &pace->allowed);
    if (CPU_ISSET((size_t)sched_getcpu(), &looker->busy))
        sched_setaffinity(0, sizeof free, CPU_COUNT(&free) ? &free : &pace->allowed);
}

static void update_cpu_use(Pace *pace, const Looker *looker, int64_t now_ns)
{
    int64_t wall_ns = now_ns - pace->judged_ns;
    if (wall_ns < SPARE_CPU_WINDOW_NS)
        return;
    pace->is_full =
        looker->used_ns - pace->judged_used_ns > wall_ns * CPU_COUNT(&pace->allowed) * 2 / 3;
    pace->judged_ns = now_ns;
    pace->judged_used_ns = looker->used_ns;
}

void pace_round(Pace *pace, Looker *looker, int64_t cost_ns, int64_t now_ns)
{
    /* The usual cost tends to the median, so that what is done once, such as opening a library,
     * counts little.
     */
    int64_t step_ns = pace->usual_cost_ns / 16;
    pace->usual_cost_ns += cost_ns > pace->usual_cost_ns ? step_ns + 1 : -step_ns;
    int64_t allowed = CPU_COUNT(&pace->allowed);
    if (looker->watch->machine_ready >= allowed)
        pace->no_spare_cpu_ns = now_ns;
    bool has_spare = now_ns - pace->no_spare_cpu_ns > SPARE_CPU_WINDOW_NS;
    if (has_spare)
        move_to_idle_cpu(pace, looker);
    int64_t cpus = larger(smaller(smaller((int64_t)looker->watch->count, allowed), MOST_CPUS), 1);
    update_cpu_use(pace, looker, now_ns);
    int64_t factor = (pace->is_full ? FULL_COST_FACTOR
                      : has_spare   ? SPARE_COST_FACTOR
                                    : SHARED_COST_FACTOR) /
                     cpus;
    int64_t by_cost_ns = (pace->usual_cost_ns + WAKING_NS) * factor;
    int64_t by_size_ns = LEAST_PERIOD_NS
                         << smaller(looker->log->bytes / DOUBLING_BYTES, MOST_DOUBLINGS);
    int64_t by_age_ns = (now_ns - pace->start_ns) / AGE_FACTOR;
    pace->ran_ns = looker->used_ns == pace->used_ns ? pace->ran_ns : now_ns;
    pace->used_ns = looker->used_ns;
    int64_t by_pause_ns = smaller((now_ns - pace->ran_ns) / PAUSE_FACTOR, ASLEEP_PERIOD_NS);
    int64_t wanted_ns = larger(smaller(larger(by_cost_ns, by_age_ns), MOST_PERIOD_NS),
                               larger(by_size_ns, by_pause_ns));
    /* A change of period interrupts each thread that perf watches, so small changes are not
     * made. */
    if (llabs(wanted_ns - looker->period_ns) > larger(LEAST_PERIOD_NS * 2 / 3, wanted_ns / 4))
        looker->period_ns = (wanted_ns + LEAST_PERIOD_NS / 2) / LEAST_PERIOD_NS * LEAST_PERIOD_NS;
}

/* Rounds fall on a grid of the node's clock, so that the launchers of its ranks all take their CPUs
 * at once: ranks that keep in step would otherwise wait for each launcher in turn. A hash of the
 * time shifts each round, so as not to keep step with a loop. */
int64_t pace_next_ns(const Looker *looker, int64_t now_ns)
{
    int64_t grid_ns = (now_ns / looker->period_ns + 1) * looker->period_ns;
    uint64_t hash = (uint64_t)(grid_ns / LEAST_PERIOD_NS) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return grid_ns + (int64_t)(hash >> 32) % (LEAST_PERIOD_NS * 9 / 10);
}

/* Writing means naming frames, during which no samples are taken. So it is rare while the command
 * works, and frequent while the command may be stuck, since somebody will then want a report. */
bool pace_is_time_to_write(Pace *pace, const Looker *looker, bool will_be_killed, int64_t now_ns)
{
    int64_t every_ns = will_be_killed                         ? STOPPING_WRITE_NS
                       : now_ns - looker->active_ns > IDLE_NS ? IDLE_WRITE_NS
                                                              : BUSY_WRITE_NS;
    if (now_ns - pace->written_ns <
            larger(every_ns, smaller(20 * looker->period_ns, 2 * BUSY_WRITE_NS)) &&
        looker->log->pending_bytes < MOST_PENDING_BYTES)
        return false;
    pace->written_ns = now_ns;
    return true;
}
