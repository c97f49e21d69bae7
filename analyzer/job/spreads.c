/* Start-up over the finished ranks: in all, and by phase, host, library and call. */
#include "job/job.h"
#include "job/tally.h"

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
    size_t index = tally_index(&all->arena, &all->places, name);
    if (index == all->columns.count)
        ARRAY_PUSH(&all->arena, &all->columns)->name = name;
    return index;
}

/* A rank counts once, even if it loaded a library twice. */
static void column_add(Columns *all, size_t index, const Rank *rank, int64_t ns, Phase phase)
{
    Column *column = &all->columns.items[index];
    if (column->last_rank != rank)
        ARRAY_PUSH(&all->arena, &column->values);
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
        if (!rank->finished)
            continue;
        if (rank->summary->libraries != list) {
            list = rank->summary->libraries;
            indices.count = 0;
            ARRAY_EACH (file, list)
                *ARRAY_PUSH(&all.arena, &indices) = column_index(&all, (*file)->path);
        }
        for (size_t i = 0; i < indices.count; i++) {
            LibraryCost cost = rank->summary->library_costs[i];
            column_add(&all, indices.items[i], rank, (int64_t)cost.startup_ns, (Phase)cost.phase);
        }
    }
    return columns_finish(arena, &all);
}

static JobCosts call_costs(Arena *arena, const Job *job)
{
    Columns all = {0};
    ARRAY_EACH (rank, &job->ranks)
        ARRAY_EACH (call, &rank->summary->calls)
            if (rank->finished && known(call->total_ns))
                column_add(&all, column_index(&all, call->name), rank, call->total_ns, 0);
    return columns_finish(arena, &all);
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(((const Column *)left)->name, ((const Column *)right)->name);
}

static void find_hosts(Arena *arena, Job *job)
{
    Columns all = {0};
    ARRAY_EACH (rank, &job->ranks) {
        size_t index = column_index(&all, rank->summary->host);
        if (rank->finished)
            column_add(&all, index, rank, rank->summary->startup_ns, 0);
    }
    ARRAY_SORT(&all.columns, by_name);
    Map sorted = {0};
    ARRAY_EACH (column, &all.columns) {
        tally_index(&all.arena, &sorted, column->name);
        *ARRAY_PUSH(arena, &job->hosts) = (Host){
            .name = column->name, .startup = spread_of(column->values.items, column->values.count)};
    }
    ARRAY_EACH (rank, &job->ranks) {
        rank->host = tally_index(&all.arena, &sorted, rank->summary->host);
        job->hosts.items[rank->host].rank_count++;
    }
    arena_free(&all.arena);
}

/* Of the figure that lies `offset` bytes into each Summary. */
static Spread spread_at(const Job *job, size_t offset, int64_t *room)
{
    size_t count = 0;
    ARRAY_EACH (rank, &job->ranks)
        if (rank->finished)
            memcpy(&room[count++], (const char *)rank->summary + offset, sizeof *room);
    return spread_of(room, count);
}

void job_find_spreads(Arena *arena, Job *job)
{
    Arena scratch = {0};
    int64_t *room = arena_alloc(&scratch, job->ranks.count, sizeof *room);
    job->startup = spread_at(job, offsetof(Summary, startup_ns), room);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        size_t offset = phase * sizeof(int64_t);
        job->phases[phase] = spread_at(job, offsetof(Summary, phase_ns) + offset, room);
        job->later[phase] = spread_at(job, offsetof(Summary, later_ns) + offset, room);
    }
    arena_free(&scratch);
    ARRAY_EACH (rank, &job->ranks)
        job->estimated_phases |= rank->summary->estimated_phases;
    find_hosts(arena, job);
    job->libraries = library_costs(arena, job);
    job->calls = call_costs(arena, job);
}
