/* Finds how far each rank is from the median one. Totals would not show it: ranks that wait for a
 * slow one in MPI_Init take just as long. So each phase counts by itself, and that wait does not.
 */
#include "job/job.h"

enum {
    LEAST_EXCESS_NS = 100 * MILLISECOND,
    LEAST_PERCENT = 25,    /* of the median start-up, less its waiting */
    TIMES_USUAL_EXCESS = 5 /* every rank is above the median in some phase */
};

static bool is_own_time(Phase phase)
{
    return phase != PHASE_MPI_INIT && phase != PHASE_FIRSTCALL;
}

/* The driver serves a host's ranks in turn, and the wait falls in any of its phases, so they count
 * as one. Ranks on one GPU queue for all of it, and the last may take twice the median. */
static bool is_queued(const Rank *rank, Phase phase)
{
    return phase_is_cuda_floor(phase) ||
           (rank->shares_gpu && phase >= PHASE_DEVICE_CODE && phase <= PHASE_CUDA_CALLS);
}

static void measure_excess(const Job *job, Rank *rank)
{
    int64_t queued_ns = 0, most_ns = 0, most_queued_ns = 0;
    Phase queued_phase = PHASE_CONTEXT;
    rank->slow_phase = PHASE_COUNT;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        int64_t median_ns = job->phases[phase].median_ns;
        int64_t over_ns = is_own_time(phase) ? rank->summary->phase_ns[phase] - median_ns : 0;
        if (is_own_time(phase) && is_queued(rank, phase)) {
            queued_ns += over_ns - (rank->shares_gpu ? median_ns : 0);
            queued_phase = over_ns > most_queued_ns ? phase : queued_phase;
            most_queued_ns = larger(most_queued_ns, over_ns);
        } else if (over_ns > 0) {
            rank->excess_ns += over_ns;
            rank->slow_phase = over_ns > most_ns ? phase : rank->slow_phase;
            most_ns = larger(most_ns, over_ns);
        }
    }
    rank->excess_ns += larger(queued_ns, 0);
    rank->slow_phase = queued_ns > most_ns ? queued_phase : rank->slow_phase;
}

/* A library that most ranks did not load costs the median rank nothing. */
static void blame_library(const Job *job, const Map *libraries, Rank *rank)
{
    const Summary *summary = rank->summary;
    for (size_t i = 0; i < summary->libraries->count; i++) {
        LibraryCost own = summary->library_costs[i];
        if ((int64_t)own.startup_ns <= rank->excess_ns / 2 || own.phase != rank->slow_phase)
            continue;
        const JobCost *all = map_get(libraries, summary->libraries->items[i]->path);
        int64_t usual_ns = all->rank_count > job->finished_count / 2 ? all->time.median_ns : 0;
        if ((int64_t)own.startup_ns - usual_ns > rank->excess_ns / 2)
            rank->slow_library = all->name;
    }
}

static int64_t own_time_ns(const Rank *rank)
{
    return rank->summary->startup_ns - rank->summary->phase_ns[PHASE_MPI_INIT];
}

static int by_slowness(const void *left, const void *right)
{
    const Rank *a = *(const Rank *const *)left, *b = *(const Rank *const *)right;
    int order = ORDER(b->straggler, a->straggler);
    order = order || !a->straggler ? order : ORDER(b->excess_ns, a->excess_ns);
    order = order ? order : ORDER(b->summary->startup_ns, a->summary->startup_ns);
    return order ? order : ORDER(a->number, b->number);
}

static int64_t median_of(const Job *job, int64_t (*figure)(const Rank *))
{
    Arena scratch = {0};
    int64_t *values = arena_alloc(&scratch, job->slowest.count, sizeof *values);
    for (size_t i = 0; i < job->slowest.count; i++)
        values[i] = figure(job->slowest.items[i]);
    int64_t median = spread_of(values, job->slowest.count).median_ns;
    arena_free(&scratch);
    return median;
}

static int64_t excess_of(const Rank *rank)
{
    return rank->excess_ns;
}

/* A rank that runs another program, or alone goes on to use a GPU, has no peers to lag behind. */
static void find_stragglers(Job *job)
{
    int64_t least_ns = larger(
        larger(LEAST_EXCESS_NS, figure_share(median_of(job, own_time_ns), LEAST_PERCENT, 100)),
        figure_share(median_of(job, excess_of), TIMES_USUAL_EXCESS, 1));
    size_t endings[ENDS_UNSEEN + 1] = {0};
    ARRAY_EACH (rank, &job->slowest)
        endings[(*rank)->summary->ending] += (*rank)->summary->exe == job->exe;
    ARRAY_EACH (rank, &job->ranks) {
        const Summary *summary = rank->summary;
        rank->straggler = rank->excess_ns >= least_ns && summary->exe == job->exe &&
                          summary->ending != ENDS_UNSEEN &&
                          endings[summary->ending] > job->finished_count / 2;
        job->straggler_count += rank->straggler;
        job->hosts.items[rank->host].straggler_count += rank->straggler;
    }
}

void job_find_slowest(Arena *arena, Job *job)
{
    Arena scratch = {0};
    Map libraries = {0};
    ARRAY_EACH (library, &job->libraries)
        *map_at(&scratch, &libraries, library->name) = library;
    ARRAY_EACH (rank, &job->ranks) {
        if (!job->finished_count && rank->number == job->stuck.items->ranks.items[0])
            job->pace_setter = job->median = rank;
        if (!rank->finished)
            continue;
        measure_excess(job, rank);
        blame_library(job, &libraries, rank);
        *ARRAY_PUSH(arena, &job->slowest) = rank;
        if (rank->summary->startup_ns == job->startup.median_ns && !job->median)
            job->median = rank;
    }
    arena_free(&scratch);
    if (!job->slowest.count)
        return;
    find_stragglers(job);
    ARRAY_SORT(&job->slowest, by_slowness);
    job->pace_setter = job->slowest.items[0];
}
