/* Finds how far each rank is from the median one. Totals would not show it: ranks that wait for a
 * slow one in MPI_Init take just as long. So each phase counts by itself, and that wait does not.
 */
#include "job/job.h"

enum {
    TIMES_USUAL_EXCESS = 5, /* every rank is above the median in some phase */
    SLOWEST_PEERS = 3,
    MOST_PEERS = 8
};

/* The driver serves a host's ranks in turn, and that queueing may fall in any of its phases, so
 * those phases count as one. Ranks that share a GPU queue for all their GPU set-up, and the last
 * may take twice the median. */
static bool is_queued(const Rank *rank, Phase phase)
{
    return phase_is_cuda_floor(phase) ||
           (rank->shares_gpu && phase_is(phase, TRAIT_QUEUES_FOR_GPU));
}

int64_t job_usual_ns(const Job *job, Phase phase)
{
    return phase == PHASE_WRAPPER ? job->usual_scripts_ns : or_zero(job->phases[phase].median_ns);
}

void job_excess_by_phase(const Job *job, const Rank *rank, int64_t over_ns[PHASE_COUNT])
{
    int64_t queued_ns = 0, queued_over_ns = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        int64_t median_ns = job_usual_ns(job, phase);
        int64_t ns = summary_own_ns(rank->summary, phase) - median_ns;
        ns -= phase == PHASE_HANDLES ? job_waited_ns(job, rank, RENDEZVOUS_NCCL) : 0;
        bool is_own =
            phase != PHASE_MPI_INIT && phase != PHASE_RANK_WAIT && phase != PHASE_FIRSTCALL;
        over_ns[phase] = is_own ? larger(ns, 0) : 0;
        if (is_own && is_queued(rank, phase)) {
            queued_ns += ns - (rank->shares_gpu ? median_ns : 0);
            queued_over_ns += over_ns[phase];
        }
    }
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        if (is_queued(rank, phase))
            over_ns[phase] = figure_share(over_ns[phase], larger(queued_ns, 0), queued_over_ns);
}

static void measure_excess(const Job *job, Rank *rank)
{
    int64_t over_ns[PHASE_COUNT], most_ns = 0;
    job_excess_by_phase(job, rank, over_ns);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        rank->excess_ns += over_ns[phase];
        rank->slow_phase = over_ns[phase] > most_ns ? phase : rank->slow_phase;
        most_ns = larger(most_ns, over_ns[phase]);
    }
}

/* A library that most ranks did not load costs the median rank nothing. */
static bool has_most_of_excess(const Job *job, const Rank *rank, const JobCost *all, int64_t ns)
{
    int64_t usual_ns = all->rank_count > job->ready_count / 2 ? all->time.median_ns : 0;
    return ns - usual_ns > rank->excess_ns / 2;
}

static void blame_owner(const Job *job, const Map *libraries, Rank *rank)
{
    const Summary *summary = rank->summary;
    if (rank->slow_phase == PHASE_COUNT)
        return;
    for (size_t i = 0; i < summary->libraries->count; i++) {
        LibraryCost own = summary->wait->library_costs[i];
        const char *path = summary->libraries->items[i]->path;
        if ((int64_t)own.ns > rank->excess_ns / 2 && own.phase == rank->slow_phase &&
            has_most_of_excess(job, rank, map_get(libraries, path), (int64_t)own.ns))
            rank->slow_library = path;
    }
    ARRAY_EACH (own, &summary->wait->packages)
        if (phase_is_import(rank->slow_phase) && own->ns > rank->excess_ns / 2 &&
            has_most_of_excess(job, rank, job_find_cost(&job->packages, own->name), own->ns))
            rank->slow_package = own->name;
}

static int64_t own_time_ns(const Rank *rank)
{
    const RankWait *wait = rank->summary->wait;
    return wait->total_ns - rank->summary->launch_ns - wait->phase_ns[PHASE_MPI_INIT] -
           wait->phase_ns[PHASE_RANK_WAIT];
}

static int by_slowness(const void *left, const void *right)
{
    const Rank *a = *(const Rank *const *)left, *b = *(const Rank *const *)right;
    int order = ORDER(b->late, a->late);
    order = order ? order : ORDER(a->ends_otherwise, b->ends_otherwise);
    order = order ? order : ORDER(b->straggler, a->straggler);
    order = order || !(a->late || a->straggler) ? order : ORDER(b->excess_ns, a->excess_ns);
    order = order ? order
                  : ORDER(b->summary->wait->total_ns - b->summary->launch_ns,
                          a->summary->wait->total_ns - a->summary->launch_ns);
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
    int64_t least_ns =
        larger(larger(JOB_LEAST_BEHIND_NS,
                      figure_share(median_of(job, own_time_ns), JOB_LEAST_BEHIND_PERCENT, 100)),
               figure_share(median_of(job, excess_of), TIMES_USUAL_EXCESS, 1));
    size_t endings[ENDS_UNSEEN + 1] = {0};
    size_t steady = 0;
    ARRAY_EACH (rank, &job->slowest) {
        endings[(*rank)->summary->ending] += (*rank)->summary->node.exe == job->exe;
        steady += (*rank)->summary->wait->end == END_STEADY;
    }
    ARRAY_EACH (rank, &job->ranks) {
        const Summary *summary = rank->summary;
        rank->ends_otherwise =
            (summary->wait->end == END_STEADY) != (2 * steady >= job->ready_count);
        rank->straggler = rank->excess_ns >= least_ns && !rank->ends_otherwise &&
                          summary->node.exe == job->exe && summary->ending != ENDS_UNSEEN &&
                          endings[summary->ending] > job->ready_count / 2;
        job->straggler_count += rank->straggler;
    }
}

static void choose_pace_setter(Job *job)
{
    const Lateness *lateness = &job->lateness;
    job->pace_setter = lateness->last ? lateness->last
                       : job->slowest.count
                           ? job->slowest.items[0]
                           : job_rank_numbered(job, job->stuck.items->ranks.items[0]);
    job->median = job->median ? job->median : job->pace_setter;
    ARRAY_EACH (rank, &job->ranks)
        job->hosts.items[rank->host].behind_count += rank->straggler || rank->late;
}

static Map libraries_by_path(Arena *arena, const Job *job)
{
    Map libraries = {0};
    ARRAY_EACH (library, &job->libraries)
        *map_at(arena, &libraries, library->name) = library;
    return libraries;
}

void job_find_slowest(Arena *arena, Job *job)
{
    Arena scratch = {0};
    Map libraries = libraries_by_path(&scratch, job);
    ARRAY_EACH (rank, &job->ranks) {
        rank->slow_phase = PHASE_COUNT;
        if (!rank->ready)
            continue;
        measure_excess(job, rank);
        blame_owner(job, &libraries, rank);
        *ARRAY_PUSH(arena, &job->slowest) = rank;
        if (rank->summary->wait->total_ns == job->wait.median_ns && !job->median)
            job->median = rank;
    }
    arena_free(&scratch);
    if (job->slowest.count)
        find_stragglers(job);
    ARRAY_SORT(&job->slowest, by_slowness);
    choose_pace_setter(job);
}

/* The slowest ranks are the likely causes. The others show whether most ranks were waiting. */
Summaries job_peers(Arena *arena, const Job *job)
{
    Summaries peers = {0};
    size_t count = job->slowest.count;
    /* A rank that is blocked on a socket may be waiting for another. */
    bool may_wait =
        job->phases[PHASE_RANK_WAIT].max_ns > 0 || job->phases[PHASE_BLOCKED].max_ns > 0;
    for (size_t i = 0, next = 0; may_wait && i <= MOST_PEERS && next < count; i++) {
        if (job->slowest.items[next] != job->pace_setter)
            *ARRAY_PUSH(arena, &peers) = (Summary *)job->slowest.items[next]->summary;
        size_t step =
            i < SLOWEST_PEERS || i == MOST_PEERS ? 1 : (count - 1 - next) / (MOST_PEERS - i);
        next += step ? step : 1;
    }
    return peers;
}
