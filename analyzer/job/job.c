#include "job/job.h"

#include <sys/wait.h>

#include "base/keyed.h"
#include "base/text.h"

enum {
    RANGES_NAMED = 6
};

static const char *commonest_exe(const Job *job)
{
    Arena scratch = {0};
    Map counts = {0};
    const char *exe = NULL;
    size_t most = 0;
    ARRAY_EACH (rank, &job->ranks) {
        void **place = map_at(&scratch, &counts, rank->summary->node.exe);
        size_t *count = *place = *place ? *place : ARENA_NEW(&scratch, size_t);
        if (++*count > most) {
            most = *count;
            exe = rank->summary->node.exe;
        }
    }
    arena_free(&scratch);
    return exe;
}

/* A rank that stopped short of where its peers' start-up ends has not finished, though by itself it
 * would look like a program that never uses the GPU. */
static void find_progress(Job *job)
{
    Ending furthest = ENDS_UNSEEN;
    ARRAY_EACH (rank, &job->ranks)
        if (rank->summary->node.exe == job->exe && rank->summary->ending < furthest)
            furthest = rank->summary->ending;
    ARRAY_EACH (rank, &job->ranks) {
        const Summary *summary = rank->summary;
        bool behind =
            summary_stopped(summary) && summary->node.exe == job->exe && summary->ending > furthest;
        if (behind || summary->is_stuck)
            rank->stuck =
                summary_stopped(summary) ? summary_stopped(summary) : "leaving before main";
    }
}

/* SIGTERM, SIGKILL and SIGINT are no failure of the rank's own: a launcher sends them when another
 * rank fails, and so does a user or a time limit. */
static bool has_failed(const Summary *summary)
{
    int status = (int)or_zero(summary->node.wait_status),
        signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return status && signal != SIGTERM && signal != SIGKILL && signal != SIGINT;
}

static void count_progress(Arena *arena, Job *job)
{
    ARRAY_EACH (rank, &job->ranks) {
        rank->ready = !rank->stuck;
        if (has_failed(rank->summary))
            *ARRAY_PUSH(arena, &job->failed) = rank->number;

        job->ready_count += rank->ready;
        job->stuck_count += rank->stuck != NULL;
        job->running_count += summary_stopped(rank->summary) && !rank->stuck;
    }
}

static int by_group_size(const void *left, const void *right)
{
    const Stuck *a = left, *b = right;
    int order = ORDER(b->blame, a->blame);
    order = order ? order : ORDER(a->ranks.count, b->ranks.count);
    return order ? order : strcmp(a->where, b->where);
}

static void group_stuck(Arena *arena, Job *job)
{
    Arena scratch = {0};
    Map places = {0};
    ARRAY_EACH (rank, &job->ranks) {
        if (!rank->stuck)
            continue;
        Stuck *group = KEYED_ITEM(arena, &job->stuck, &scratch, &places, rank->stuck);
        group->where = rank->stuck;
        if (job->lateness.open && rank->late && group->blame < 2)
            group->blame = 1 + (rank == job->lateness.last);
        *ARRAY_PUSH(arena, &group->ranks) = rank->number;
    }
    ARRAY_SORT(&job->stuck, by_group_size);
    arena_free(&scratch);
}

/* The host of a missing rank is unknown, so with --host no rank counts as missing. */
static void find_missing(Arena *arena, Job *job, const Roster *roster, const Selection *selection)
{
    const Rank *next = job->ranks.items, *end = next + job->ranks.count;
    const Summary *first = next->summary;
    bool is_alone = !roster_is_parallel(roster);
    if (is_alone || selection->hosts || (job->source && job->source->partial) ||
        !known(first->place.rank))
        return;
    if (first->quick_dropped) {
        *ARRAY_PUSH(arena, &job->notes) =
            "Ranks that started quicker than FIRSTCALL_MIN_MS were not "
            "kept, so the figures are of the slower ones.";
        return;
    }
    for (int64_t number = 0; number < larger(job->size, end[-1].number); number++) {
        if (next < end && next->number == number)
            next++;
        else if (selection_takes_rank(selection, number) &&
                 (!job->sample || ranks_list_holds(job->sample, number) != RANKS_LACKS))
            *ARRAY_PUSH(arena, &job->missing) = number;
    }
}

Job *job_build(Arena *arena, const Source *source, const Roster *roster, const Selection *selection)
{
    Job *job = ARENA_NEW(arena, Job);
    job->ranks.capacity = roster->ranks.count;
    job->ranks.items = arena_alloc(arena, roster->ranks.count, sizeof(Rank));
    ARRAY_EACH (each, &roster->ranks)
        if (!(*each)->damage && (*each)->wait && selection_takes(selection, *each))
            *ARRAY_PUSH(arena, &job->ranks) =
                (Rank){.summary = *each, .number = or_zero((*each)->place.rank)};
    if (!job->ranks.count)
        return NULL;
    const Summary *first = job->ranks.items->summary;
    job->source = source;
    job->id = placement_job_id(arena, &first->place);
    job->launcher = first->place.launcher;
    job->size = roster_is_parallel(roster) ? first->place.size : smaller(first->place.size, 1);
    job->sample = first->sample && *first->sample ? first->sample : NULL;
    job->exe = commonest_exe(job);
    find_progress(job);
    find_missing(arena, job, roster, selection);
    job_find_lateness(arena, job);
    count_progress(arena, job);
    group_stuck(arena, job);
    job_find_spreads(arena, job);
    job_find_variants(arena, job);
    job_find_gpus(arena, job);
    job_find_probes(arena, job);
    job_find_slowest(arena, job);
    return job;
}

static int by_count(const void *left, const void *right)
{
    const Helper *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : strcmp(a->exe, b->exe);
}

void job_find_helpers(Arena *arena, Job *job, const Summaries *all, const Rosters *rosters)
{
    Arena scratch = {0};
    Map ranks = {0}, places = {0};
    ARRAY_EACH (roster, rosters)
        if (known(roster->ranks.items[0]->place.rank))
            ARRAY_EACH (rank, &roster->ranks)
                *map_at(&scratch, &ranks, (*rank)->node.file) = *rank;
    const Summary *first = job->ranks.items->summary;
    ARRAY_EACH (each, all) {
        bool is_near = (*each)->node.directory == first->node.directory &&
                       (*each)->place.batch_id == first->place.batch_id;
        if (!is_near || map_get(&ranks, (*each)->node.file))
            continue;
        Helper *helper = KEYED_ITEM(arena, &job->helpers, &scratch, &places, (*each)->node.exe);
        helper->exe = (*each)->node.exe;
        helper->count++;
    }
    ARRAY_SORT(&job->helpers, by_count);
    arena_free(&scratch);
}

const char *job_rank_words(Arena *arena, const RankNumbers *ranks)
{
    Strings parts = {0};
    size_t end = 0;
    for (size_t first = 0; first < ranks->count && parts.count < RANGES_NAMED; first = end) {
        end = first + 1;
        while (end < ranks->count && ranks->items[end] == ranks->items[end - 1] + 1)
            end++;
        long long low = ranks->items[first], high = ranks->items[end - 1];
        *ARRAY_PUSH(arena, &parts) = low == high ? arena_printf(arena, "%lld", low)
                                                 : arena_printf(arena, "%lld-%lld", low, high);
    }
    const char *more = text_count(arena, (int64_t)(ranks->count - end));
    return arena_printf(arena, "rank%s %s%s", ranks->count == 1 ? "" : "s",
                        text_join(arena, &parts, ","),
                        end < ranks->count ? arena_printf(arena, " and %s more", more) : "");
}

static int by_number(const void *number, const void *rank)
{
    return ORDER(*(const int64_t *)number, ((const Rank *)rank)->number);
}

const Rank *job_rank_numbered(const Job *job, int64_t number)
{
    return bsearch(&number, job->ranks.items, job->ranks.count, sizeof(Rank), by_number);
}

const JobCost *job_find_cost(const JobCosts *costs, const char *name)
{
    ARRAY_EACH (cost, costs)
        if (text_equal(cost->name, name))
            return cost;
    return NULL;
}
