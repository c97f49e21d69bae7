/* Start-up over the ranks: its total, and by phase, host, library, package and call. */
#include "base/keyed.h"
#include "job/job.h"

typedef struct {
    const char *name;
    ARRAY(int64_t) values;
    const Rank *last_rank;
    int64_t longest_ns;
    Phase phase;
} Column;

typedef struct {
    Arena arena;
    Map places;
    ARRAY(Column) columns;
} Columns;

static size_t column_index(Columns *all, const char *name)
{
    size_t index = keyed_index(&all->arena, &all->places, name);
    if (index == all->columns.count)
        ARRAY_PUSH(&all->arena, &all->columns)->name = name;
    return index;
}

/* A rank counts once, even if it loaded a library twice. */
static void column_add(Columns *all, size_t index, const Rank *rank, int64_t ns, Phase phase)
{
    Column *column = &all->columns.items[index];
    if (column->last_rank != rank)
        ARRAY_PUSH_HUGE(&all->arena, &column->values);
    figure_add(&column->values.items[column->values.count - 1], ns);
    column->last_rank = rank;
    if (ns > column->longest_ns) {
        column->longest_ns = ns;
        column->phase = phase;
    }
}

static int by_median(const void *left, const void *right)
{
    const JobCost *a = left, *b = right;
    return a->time.median_ns != b->time.median_ns ? ORDER(b->time.median_ns, a->time.median_ns)
                                                  : strcmp(a->name, b->name);
}

static JobCosts columns_finish(Arena *arena, Columns *all)
{
    JobCosts costs = {0};
    ARRAY_EACH (column, &all->columns)
        *ARRAY_PUSH(arena, &costs) =
            (JobCost){column->name, column->values.count, column->phase,
                      spread_of(column->values.items, column->values.count)};
    ARRAY_SORT(&costs, by_median);
    arena_free(&all->arena);
    return costs;
}

static JobCosts library_costs(Arena *arena, const Job *job)
{
    Columns all = {0};
    const LibraryList *list = NULL;
    ARRAY(size_t) indices = {0};
    ARRAY_EACH (rank, &job->ranks) {
        if (!rank->ready)
            continue;
        if (rank->summary->libraries != list) {
            list = rank->summary->libraries;
            indices.count = 0;
            ARRAY_EACH (file, list)
                *ARRAY_PUSH(&all.arena, &indices) = column_index(&all, (*file)->path);
        }
        for (size_t i = 0; i < indices.count; i++) {
            LibraryCost cost = rank->summary->wait->library_costs[i];
            column_add(&all, indices.items[i], rank, (int64_t)cost.ns, (Phase)cost.phase);
        }
    }
    return columns_finish(arena, &all);
}

static void add_named(Columns *all, const Rank *rank, const NamedCosts *costs)
{
    ARRAY_EACH (cost, costs)
        if (known(cost->ns))
            column_add(all, column_index(all, cost->name), rank, cost->ns, 0);
}

static void find_named_costs(Arena *arena, Job *job)
{
    Columns calls = {0}, packages = {0};
    ARRAY_EACH (rank, &job->ranks) {
        if (!rank->ready)
            continue;
        add_named(&calls, rank, &rank->summary->calls);
        add_named(&packages, rank, &rank->summary->wait->packages);
    }
    job->calls = columns_finish(arena, &calls);
    job->packages = columns_finish(arena, &packages);
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(((const Host *)left)->name, ((const Host *)right)->name);
}

static void find_hosts(Arena *arena, Job *job)
{
    Arena scratch = {0};
    Map met = {0}, sorted = {0};
    ARRAY_EACH (rank, &job->ranks) {
        Host *host = KEYED_ITEM(arena, &job->hosts, &scratch, &met, rank->summary->node.host);
        host->name = rank->summary->node.host;
        host->node_name = rank->summary->node_name;
        host->rank_count++;
    }
    ARRAY_SORT(&job->hosts, by_name);
    ARRAY_EACH (host, &job->hosts)
        keyed_index(&scratch, &sorted, host->name);
    ARRAY(int64_t) *totals = arena_alloc(&scratch, job->hosts.count, sizeof *totals);
    ARRAY_EACH (rank, &job->ranks) {
        rank->host = keyed_index(&scratch, &sorted, rank->summary->node.host);
        if (rank->ready)
            *ARRAY_PUSH(&scratch, &totals[rank->host]) = rank->summary->wait->total_ns;
    }
    for (size_t i = 0; i < job->hosts.count; i++)
        job->hosts.items[i].wait = spread_of(totals[i].items, totals[i].count);
    arena_free(&scratch);
}

static void spread_phases(Job *job)
{
    Arena scratch = {0};
    size_t room = job->ready_count, count = 0;
    int64_t *totals = arena_alloc(&scratch, room, sizeof *totals);
    int64_t *scripts = arena_alloc(&scratch, room, sizeof *scripts);
    int64_t *phases = arena_alloc(&scratch, room, sizeof(int64_t[PHASE_COUNT]));
    int64_t *later = arena_alloc(&scratch, room, sizeof(int64_t[PHASE_COUNT]));
    ARRAY_EACH (rank, &job->ranks) {
        const RankWait *wait = rank->summary->wait;
        if (!rank->ready)
            continue;
        for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
            job->estimated[phase] |= wait->estimated[phase];
            phases[phase * room + count] = wait->phase_ns[phase];
            later[phase * room + count] = wait->later_ns[phase];
        }
        scripts[count] = rank->summary->scripts_ns;
        totals[count++] = wait->total_ns;
    }
    job->wait = spread_of(totals, count);
    job->usual_scripts_ns = or_zero(spread_of(scripts, count).median_ns);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        job->phases[phase] = spread_of(phases + phase * room, count);
        job->later[phase] = spread_of(later + phase * room, count);
    }
    arena_free(&scratch);
}

void job_find_spreads(Arena *arena, Job *job)
{
    spread_phases(job);
    job->libraries = library_costs(arena, job);
    find_hosts(arena, job);
    find_named_costs(arena, job);
}
