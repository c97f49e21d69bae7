/* The tables of a job's report that give a minimum, a median, a 95th percentile and a maximum. */
#include "base/text.h"
#include "view/job.h"

enum {
    LEAST_NS = 500 * MICROSECOND
};

static Table *spread_table(Document *document, const char *title)
{
    const Column columns[] = {{title, COLUMN_TEXT},      {"min", COLUMN_NUMBER},
                              {"median", COLUMN_NUMBER}, {"95%", COLUMN_NUMBER},
                              {"max", COLUMN_NUMBER},    {"", COLUMN_BAR},
                              {"", COLUMN_TEXT}};
    return document_table(document, columns, COUNT_OF(columns));
}

static void spread_row(Document *document, Table *table, const char *label, const Spread *spread,
                       const char *bar, const char *remark)
{
    Arena *arena = document->arena;
    DOCUMENT_ROW(document, table, label, text_duration(arena, spread->min_ns),
                 text_duration(arena, spread->median_ns), text_duration(arena, spread->p95_ns),
                 text_duration(arena, spread->max_ns), bar, remark);
}

static int by_longest(const void *left, const void *right)
{
    const Spread *a = *(const Spread *const *)left, *b = *(const Spread *const *)right;
    return a->max_ns != b->max_ns ? ORDER(b->max_ns, a->max_ns) : ORDER(a, b);
}

typedef ARRAY(const Spread *) Spreads;

static Spreads phases_over(Arena *arena, const Spread *phases, Phase end, int64_t least_ns)
{
    Spreads sorted = {0};
    for (Phase phase = 0; phase < end; phase++)
        if (phases[phase].max_ns > least_ns)
            *ARRAY_PUSH(arena, &sorted) = &phases[phase];
    ARRAY_SORT(&sorted, by_longest);
    return sorted;
}

void view_job_phases(Document *document, const Job *job)
{
    if (!job->finished_count)
        return;
    Table *table = spread_table(document, "phase");
    Spreads sorted = phases_over(document->arena, job->phases, PHASE_COUNT,
                                 larger(job->startup.median_ns / 100, job->startup.max_ns / 1000));
    ARRAY_EACH (each, &sorted) {
        size_t phase = (size_t)(*each - job->phases);
        Bar bar = {phase_words[phase].key, (*each)->max_ns,
                   job->estimated_phases >> phase & 1 ? (*each)->max_ns : 0,
                   .whole = job->startup.max_ns};
        spread_row(document, table, phase_words[phase].label, *each,
                   document_phase_bar(document, bar),
                   job->estimated_phases >> phase & 1 ? "(partly estimated)" : "");
    }
    spread_row(document, table, "start-up", &job->startup, "", "");
}

static int by_slowest_rank(const void *left, const void *right)
{
    const Host *a = *(const Host *const *)left, *b = *(const Host *const *)right;
    int order = ORDER(b->straggler_count > 0, a->straggler_count > 0);
    order = order ? order : ORDER(b->startup.max_ns, a->startup.max_ns);
    return order ? order : ORDER(a, b);
}

void view_job_hosts(Document *document, const Job *job, size_t rows)
{
    Arena *arena = document->arena;
    if (job->hosts.count < 2 || !job->finished_count)
        return;
    ARRAY(const Host *) sorted = {0};
    ARRAY_EACH (host, &job->hosts)
        *ARRAY_PUSH(arena, &sorted) = host;
    ARRAY_SORT(&sorted, by_slowest_rank);
    document_add(document, BLOCK_HEADING, "Slowest hosts, of %s",
                 text_count(arena, (int64_t)sorted.count));
    Table *table = spread_table(document, "host");
    for (size_t i = 0; i < sorted.count && i < rows; i++)
        spread_row(document, table, sorted.items[i]->name, &sorted.items[i]->startup, "",
                   text_counted(arena, (int64_t)sorted.items[i]->rank_count, "rank", "ranks"));
}

static int by_longest_cost(const void *left, const void *right)
{
    const JobCost *a = *(const JobCost *const *)left, *b = *(const JobCost *const *)right;
    return a->time.max_ns != b->time.max_ns ? ORDER(b->time.max_ns, a->time.max_ns) : ORDER(a, b);
}

void view_job_costs(Document *document, const Job *job, const JobCosts *costs, size_t rows)
{
    Arena *arena = document->arena;
    bool libraries = costs == &job->libraries;
    ARRAY(const JobCost *) sorted = {0};
    ARRAY_EACH (cost, costs)
        if (rows == SIZE_MAX ||
            cost->time.max_ns >= larger(LEAST_NS, job->startup.median_ns / 1000))
            *ARRAY_PUSH(arena, &sorted) = cost;
    if (!sorted.count)
        return;
    ARRAY_SORT(&sorted, by_longest_cost);
    document_add(document, BLOCK_HEADING, "%s",
                 libraries ? arena_printf(arena, "Costliest libraries, of %s",
                                          text_count(arena, (int64_t)costs->count))
                           : "Costliest calls over the whole run (with the calls within them)");
    Table *table = spread_table(document, libraries ? "library" : "call");
    for (size_t i = 0; i < sorted.count && i < rows; i++) {
        const JobCost *cost = sorted.items[i];
        const char *phase = libraries && cost->time.max_ns ? phase_words[cost->phase].label : "";
        spread_row(
            document, table, text_basename(cost->name), &cost->time, "",
            libraries && cost->rank_count < job->finished_count
                ? arena_printf(arena, "%s, on %s", phase,
                               text_counted(arena, (int64_t)cost->rank_count, "rank", "ranks"))
                : phase);
    }
}

void view_job_later(Document *document, const Job *job)
{
    Spreads sorted = phases_over(document->arena, job->later, PHASE_CUDA_CALLS, LEAST_NS);
    if (!sorted.count)
        return;
    document_add(document, BLOCK_HEADING, "First-use costs after start-up");
    Table *table = spread_table(document, "phase");
    ARRAY_EACH (each, &sorted)
        spread_row(document, table, phase_words[*each - job->later].label, *each, "", "");
}
