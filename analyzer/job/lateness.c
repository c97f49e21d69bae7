/* Finds the ranks that kept the others waiting in MPI_Init or ncclCommInitRank. All ranks leave
 * such a call together, so the one that was in it most briefly came last, whatever the clocks say.
 */
#include "job/job.h"

typedef ARRAY(Rank *) RankPointers;

static const Arrival *arrival_of(const Rank *rank, Rendezvous kind)
{
    return &rank->summary->arrivals[kind];
}

/* A call can also be slow on one rank for reasons of its own. So a rank counts as having waited
 * only if `last` really arrived later, either by their times since exec or by the hosts' clocks. */
static bool came_sooner(const Rank *rank, const Rank *last, Rendezvous kind, int64_t ns)
{
    const Summary *a = rank->summary, *b = last->summary;
    int64_t entry_ns = b->arrivals[kind].entered_ns - a->arrivals[kind].entered_ns;
    return entry_ns + b->scripts_ns - a->scripts_ns >= ns / 2 ||
           (__int128)entry_ns + b->node.real_time_ns - a->node.real_time_ns >= ns / 2;
}

int64_t job_waited_ns(const Job *job, const Rank *rank, Rendezvous kind)
{
    const Arrival *own = arrival_of(rank, kind);
    const Rank *last = job->last_in[kind];
    if (!own->call || own->open || !last)
        return own->open ? own->inside_ns : 0;
    int64_t ns = own->inside_ns - arrival_of(last, kind)->inside_ns;
    return came_sooner(rank, last, kind, ns) ? ns : 0;
}

static int by_time_inside(const void *left, const void *right, void *kind)
{
    const Rank *a = *(Rank *const *)left, *b = *(Rank *const *)right;
    int order = ORDER(arrival_of(a, *(Rendezvous *)kind)->inside_ns,
                      arrival_of(b, *(Rendezvous *)kind)->inside_ns);
    return order ? order : ORDER(a->number, b->number);
}

/* The late ranks are those before the widest gap in the times, if they are at most half. Ranks that
 * came one after another, as a slow launcher starts them, leave no such gap. */
static size_t count_late(const RankPointers *passed, Rendezvous kind)
{
    size_t count = 0;
    int64_t widest_ns = 0;
    for (size_t i = 1; i <= passed->count / 2; i++) {
        int64_t gap_ns = arrival_of(passed->items[i], kind)->inside_ns -
                         arrival_of(passed->items[i - 1], kind)->inside_ns;
        count = gap_ns > widest_ns ? i : count;
        widest_ns = larger(widest_ns, gap_ns);
    }
    const Rank *usual = passed->items[passed->count / 2];
    const Arrival *arrival = arrival_of(usual, kind);
    int64_t spread_ns = arrival->inside_ns - arrival_of(passed->items[0], kind)->inside_ns;
    int64_t until_ns = usual->summary->scripts_ns + arrival->entered_ns + arrival->inside_ns;
    bool stands_out =
        widest_ns >= JOB_LEAST_BEHIND_NS && widest_ns >= spread_ns / 2 &&
        widest_ns >= figure_share(until_ns - spread_ns, JOB_LEAST_BEHIND_PERCENT, 100);
    return stands_out ? count : 0;
}

static void weigh_passed(Job *job, const RankPointers *passed, Rendezvous kind)
{
    qsort_r(passed->items, passed->count, sizeof(Rank *), by_time_inside, &kind);
    const Rank *last = job->last_in[kind] = passed->items[0];
    size_t count = count_late(passed, kind);
    int64_t late_ns = count ? job_waited_ns(job, passed->items[count], kind) : 0;
    if (late_ns <= job->lateness.late_ns || job->lateness.open)
        return;
    job->lateness = (Lateness){kind, arrival_of(last, kind)->call, .last = last,
                               .waiter = passed->items[count], .late_ns = late_ns};
    ARRAY_EACH (rank, &job->ranks)
        rank->late = false;
    for (size_t i = 0; i < count; i++)
        passed->items[i]->late = true;
}

/* Some ranks are in the call, and none has left it. */
static void weigh_open(Job *job, const Rank *waiter, Rendezvous kind)
{
    job->lateness = (Lateness){kind, arrival_of(waiter, kind)->call, true, .waiter = waiter,
                               .late_ns = UNKNOWN};
    ARRAY_EACH (rank, &job->ranks) {
        const char *stopped = summary_stopped(rank->summary);
        rank->late = !arrival_of(rank, kind)->call;
        if (!rank->stuck)
            rank->stuck = stopped ? stopped : "ending";
        const Rank *last = job->lateness.last;
        if (rank->late && (!last || (rank->summary->is_stuck && !last->summary->is_stuck)))
            job->lateness.last = rank;
    }
}

void job_find_lateness(Arena *arena, Job *job)
{
    for (Rendezvous kind = 0; kind < RENDEZVOUS_COUNT && !job->lateness.open; kind++) {
        Arena scratch = {0};
        RankPointers passed = {0};
        const Rank *waiter = NULL;
        ARRAY_EACH (rank, &job->ranks) {
            const Arrival *arrival = arrival_of(rank, kind);
            if (arrival->call && !arrival->open)
                *ARRAY_PUSH(&scratch, &passed) = rank;
            else if (arrival->call && summary_stopped(rank->summary) && !waiter)
                waiter = rank;
        }
        if (passed.count > 1)
            weigh_passed(job, &passed, kind);
        else if (waiter && !passed.count)
            weigh_open(job, waiter, kind);
        arena_free(&scratch);
    }
    RankNumbers *late = &job->lateness.late;
    ARRAY_EACH (rank, &job->ranks)
        if (rank->late)
            *ARRAY_PUSH(arena, late) = rank->number;
    ARRAY_EACH (number, &job->missing)
        if (job->lateness.open && !job->lateness.last)
            *ARRAY_PUSH(arena, late) = *number;
}
