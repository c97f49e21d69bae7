/* The tables of a job's report that show how a time is spread over the ranks. */
#include "base/text.h"
#include "view/job.h"

enum {
    LEAST_NS = 500 * MICROSECOND
};

static Table *spread_table(Document *document, const char *title)
{
    const Column columns[] = {{title, COLUMN_TEXT},      {"min", COLUMN_NUMBER},
                              {"median", COLUMN_NUMBER}, {"95%", COLUMN_NUMBER},
                              {"max", COLUMN_NUMBER},    {"", COLUMN_TEXT}};
    return document_table(document, columns, COUNT_OF(columns));
}

static void spread_row(Document *document, Table *table, const char *label, const Spread *spread,
                       const char *remark)
{
    Arena *arena = document->arena;
    DOCUMENT_ROW(document, table, label, text_duration(arena, spread->min_ns),
                 text_duration(arena, spread->median_ns), text_duration(arena, spread->p95_ns),
                 text_duration(arena, spread->max_ns), remark);
}

static int by_longest(const void *left, const void *right)
{
    const Spread *a = *(const Spread *const *)left, *b = *(const Spread *const *)right;
    return a->max_ns != b->max_ns ? ORDER(b->max_ns, a->max_ns) : ORDER(a, b);
}

typedef ARRAY(const Spread *) Spreads;

static Spreads phases_over(Arena *arena, const Spread *phases, int64_t least_ns)
{
    Spreads sorted = {0};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        if (phases[phase].max_ns > least_ns)
            *ARRAY_PUSH(arena, &sorted) = &phases[phase];
    ARRAY_SORT(&sorted, by_longest);
    return sorted;
}

typedef struct {
    const Rank *rank;
    const char *role;
} Shown;

enum {
    MOST_SHOWN = 3
};

static size_t choose_shown(const Job *job, Shown *shown)
{
    const Rank *worst = job->slowest.items[0],
               *quickest = job->slowest.items[job->slowest.count - 1];
    size_t count = 0;
    if (quickest != worst && quickest != job->median)
        shown[count++] = (Shown){quickest, "quickest"};
    if (job->median != worst)
        shown[count++] = (Shown){job->median, "median"};
    shown[count++] = (Shown){worst, worst->late ? "late" : "slowest"};
    return count;
}

static void add_phase_row(Document *document, Table *table, const char *label, const int64_t *ns,
                          size_t count, const char *remark)
{
    const char *cells[MOST_SHOWN + 2] = {label};
    for (size_t i = 0; i < count; i++)
        cells[1 + i] = text_duration(document->arena, ns[i]);
    cells[1 + count] = remark;
    document_cells(document, table, cells, count + 2);
}

/* Each column shows one actual rank, not a statistic over ranks, so that the column adds up. */
void view_job_phases(Document *document, const Job *job)
{
    Arena *arena = document->arena;
    if (job->slowest.count < 2)
        return;
    Shown shown[MOST_SHOWN];
    size_t count = choose_shown(job, shown);
    Column columns[MOST_SHOWN + 2] = {{"phase", COLUMN_TEXT}};
    int64_t totals[MOST_SHOWN], rests[MOST_SHOWN];
    for (size_t i = 0; i < count; i++) {
        columns[1 + i] = (Column){
            arena_printf(arena, "%s (%lld)", shown[i].role, (long long)shown[i].rank->number),
            COLUMN_NUMBER};
        totals[i] = rests[i] = shown[i].rank->summary->wait->total_ns;
    }
    columns[1 + count] = (Column){"", COLUMN_TEXT};
    document_add(document, BLOCK_HEADING, "Ranks side by side");
    Table *table = document_table(document, columns, count + 2);
    Spreads sorted = phases_over(arena, job->phases, 0);
    ARRAY_EACH (each, &sorted) {
        Phase phase = (Phase)(*each - job->phases);
        int64_t ns[MOST_SHOWN];
        bool matters = false;
        for (size_t i = 0; i < count; i++) {
            ns[i] = shown[i].rank->summary->wait->phase_ns[phase];
            matters |= ns[i] > larger(totals[i] / 50, job->wait.max_ns / 1000);
        }
        for (size_t i = 0; matters && i < count; i++)
            rests[i] -= ns[i];
        if (matters)
            add_phase_row(document, table, phase_words[phase].label, ns, count,
                          job->estimated[phase] ? "(partly estimated)" : "");
    }
    add_phase_row(document, table, "everything else", rests, count, "");
    add_phase_row(document, table, "total", totals, count, "");
}

static int by_slowest_rank(const void *left, const void *right)
{
    const Host *a = *(const Host *const *)left, *b = *(const Host *const *)right;
    int order = ORDER(b->behind_count > 0, a->behind_count > 0);
    order = order ? order : ORDER(b->wait.max_ns, a->wait.max_ns);
    return order ? order : ORDER(a, b);
}

void view_job_hosts(Document *document, const Job *job, size_t rows)
{
    Arena *arena = document->arena;
    if (job->hosts.count < 2 || !job->ready_count)
        return;
    ARRAY(const Host *) sorted = {0};
    ARRAY_EACH (host, &job->hosts)
        *ARRAY_PUSH(arena, &sorted) = host;
    ARRAY_SORT(&sorted, by_slowest_rank);
    document_add(document, BLOCK_HEADING, "Slowest hosts, of %s",
                 text_count(arena, (int64_t)sorted.count));
    Table *table = spread_table(document, "host");
    for (size_t i = 0; i < sorted.count && i < rows; i++)
        spread_row(document, table, sorted.items[i]->name, &sorted.items[i]->wait,
                   text_counted(arena, (int64_t)sorted.items[i]->rank_count, "rank", "ranks"));
}

static int by_longest_cost(const void *left, const void *right)
{
    const JobCost *a = *(const JobCost *const *)left, *b = *(const JobCost *const *)right;
    return a->time.max_ns != b->time.max_ns ? ORDER(b->time.max_ns, a->time.max_ns) : ORDER(a, b);
}

/* Adds no table if no cost is worth a row. */
static void view_costs(Document *document, const Job *job, const JobCosts *costs, size_t rows,
                       const char *heading, const char *title)
{
    Arena *arena = document->arena;
    bool libraries = costs == &job->libraries;
    ARRAY(const JobCost *) sorted = {0};
    ARRAY_EACH (cost, costs)
        if (rows == SIZE_MAX || cost->time.max_ns >= larger(LEAST_NS, job->wait.median_ns / 1000))
            *ARRAY_PUSH(arena, &sorted) = cost;
    if (!sorted.count)
        return;
    ARRAY_SORT(&sorted, by_longest_cost);
    document_add(document, BLOCK_HEADING, "%s", heading);
    Table *table = spread_table(document, title);
    for (size_t i = 0; i < sorted.count && i < rows; i++) {
        const JobCost *cost = sorted.items[i];
        const char *phase = libraries && cost->time.max_ns ? phase_words[cost->phase].label : "";
        spread_row(document, table, text_basename(cost->name), &cost->time,
                   libraries && cost->rank_count < job->ready_count
                       ? arena_printf(arena, "%s%son %s", phase, *phase ? ", " : "",
                                      view_ranks_counted(arena, cost->rank_count))
                       : phase);
    }
}

void view_job_libraries(Document *document, const Job *job, size_t rows)
{
    const JobCosts *costs = &job->libraries;
    view_costs(document, job, costs, rows,
               arena_printf(document->arena, "Costliest libraries, of %s",
                            text_count(document->arena, (int64_t)costs->count)),
               "library");
}

void view_job_packages(Document *document, const Job *job, size_t rows)
{
    view_costs(document, job, &job->packages, rows, "Costliest Python packages", "package");
}

void view_job_calls(Document *document, const Job *job, size_t rows)
{
    view_costs(document, job, &job->calls, rows,
               "Costliest calls over the whole run (with the calls within them)", "call");
}

void view_job_later(Document *document, const Job *job)
{
    const Spread *later = job->later;
    Spreads sorted = phases_over(document->arena, later, LEAST_NS);
    if (!sorted.count)
        return;
    document_add(document, BLOCK_HEADING, "First-use costs after start-up");
    Table *table = spread_table(document, "phase");
    ARRAY_EACH (each, &sorted)
        spread_row(document, table, phase_words[*each - later].label, *each, "");
}
