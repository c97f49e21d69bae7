/* The tables of a job's report. Each is left out when it has nothing worth a look. */
#include "base/text.h"
#include "model/names.h"
#include "view/job.h"
#include "view/words.h"

enum {
    LEAST_NS = 500 * MICROSECOND,
    LEAST_PROBES = 500,
    FILES_NAMED = 4
};

/* `count` rows of `total` were shown. */
static void note_more(Document *document, size_t count, size_t total)
{
    if (total > count)
        document_add(document, BLOCK_NOTE, "and %s more",
                     text_count(document->arena, (int64_t)(total - count)));
}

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

static void view_stuck(Document *document, const Job *job, size_t rows)
{
    static const Column columns[] = {{"", COLUMN_TEXT}, {"", COLUMN_TEXT}};
    if (!job->stuck.count && !job->missing.count)
        return;
    document_add(document, BLOCK_HEADING, "Ranks that are stuck, killed or missing");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    for (size_t i = 0; i < job->stuck.count && i < rows; i++)
        DOCUMENT_ROW(document, table, job_rank_words(document->arena, &job->stuck.items[i].ranks),
                     arena_printf(document->arena, "last seen %s", job->stuck.items[i].where));
    if (job->missing.count)
        DOCUMENT_ROW(document, table, job_rank_words(document->arena, &job->missing),
                     "no recording: not started yet, or not able to write here");
    note_more(document, rows, job->stuck.count);
}

static void view_ranks(Document *document, const Job *job, size_t rows)
{
    static const Column columns[] = {{"rank", COLUMN_NUMBER},
                                     {"host", COLUMN_TEXT},
                                     {"start-up", COLUMN_NUMBER},
                                     {"over median", COLUMN_NUMBER},
                                     {"mostly in", COLUMN_TEXT}};
    Arena *arena = document->arena;
    if (job->slowest.count < 2)
        return;
    document_add(document, BLOCK_HEADING, "Slowest ranks");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    for (size_t i = 0; i < job->slowest.count && i < rows; i++) {
        const Rank *rank = job->slowest.items[i];
        bool over = rank->excess_ns > larger(MILLISECOND, job->startup.median_ns / 100);
        DOCUMENT_ROW(document, table, arena_printf(arena, "%lld", (long long)rank->number),
                     rank->summary->host, text_duration(arena, rank->summary->startup_ns),
                     over ? text_signed_duration(arena, rank->excess_ns) : "",
                     !over ? ""
                     : rank->slow_library
                         ? arena_printf(arena, "%s (%s)", phase_words[rank->slow_phase].label,
                                        text_basename(rank->slow_library))
                         : phase_words[rank->slow_phase].label);
    }
}

static int by_slowest_rank(const void *left, const void *right)
{
    const Host *a = *(const Host *const *)left, *b = *(const Host *const *)right;
    int order = ORDER(b->straggler_count > 0, a->straggler_count > 0);
    order = order ? order : ORDER(b->startup.max_ns, a->startup.max_ns);
    return order ? order : ORDER(a, b);
}

static void view_hosts(Document *document, const Job *job, size_t rows)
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

static void view_costs(Document *document, const Job *job, const JobCosts *costs, size_t rows)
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

static void view_later(Document *document, const Job *job)
{
    Spreads sorted = phases_over(document->arena, job->later, PHASE_CUDA_CALLS, LEAST_NS);
    if (!sorted.count)
        return;
    document_add(document, BLOCK_HEADING, "First-use costs after start-up");
    Table *table = spread_table(document, "phase");
    ARRAY_EACH (each, &sorted)
        spread_row(document, table, phase_words[*each - job->later].label, *each, "", "");
}

/* Two files with one path are told apart by their build ids. */
static const char *file_words(Arena *arena, const LibraryList *files, const LibraryList *others)
{
    Strings names = {0};
    for (size_t i = 0; i < files->count && i < FILES_NAMED; i++) {
        const LibraryFile *file = files->items[i];
        const char *name = file->path;
        ARRAY_EACH (other, others)
            if ((*other)->path == file->path)
                name = arena_printf(arena, "%s (build %.8s)", file->path, file->build_id);
        *ARRAY_PUSH(arena, &names) = name;
    }
    if (files->count > FILES_NAMED)
        *ARRAY_PUSH(arena, &names) = arena_printf(arena, "%zu more", files->count - FILES_NAMED);
    return text_join(arena, &names, ", ");
}

static void view_variants(Document *document, const Job *job, size_t rows)
{
    Arena *arena = document->arena;
    if (job->variants.count)
        document_add(document, BLOCK_HEADING, "Ranks that loaded other libraries than the rest");
    size_t shown = 0;
    for (; shown < job->variants.count && shown < rows; shown++) {
        const Variant *variant = &job->variants.items[shown];
        const LibraryList *extra = &variant->extra, *lacking = &variant->lacking;
        document_add(document, BLOCK_NOTE, "%s: %s%s%s%s", job_rank_words(arena, &variant->ranks),
                     extra->count ? lacking->count ? "" : "also " : "not ",
                     file_words(arena, extra, lacking),
                     extra->count && lacking->count ? " instead of " : "",
                     file_words(arena, lacking, extra));
    }
    note_more(document, shown, job->variant_count);
}

static int by_crowding(const void *left, const void *right)
{
    const Gpu *a = *(const Gpu *const *)left, *b = *(const Gpu *const *)right;
    int order = ORDER(b->ranks.count > 1, a->ranks.count > 1);
    return order ? order : ORDER(a, b);
}

static void view_gpus(Document *document, const Job *job, size_t rows)
{
    static const Column columns[] = {{"host", COLUMN_TEXT},
                                     {"GPU", COLUMN_TEXT},
                                     {"UUID", COLUMN_TEXT},
                                     {"used by", COLUMN_TEXT}};
    Arena *arena = document->arena;
    ARRAY(const Gpu *) sorted = {0};
    ARRAY_EACH (gpu, &job->gpus)
        *ARRAY_PUSH(arena, &sorted) = gpu;
    if (!sorted.count)
        return;
    ARRAY_SORT(&sorted, by_crowding);
    document_add(document, BLOCK_HEADING, "Ranks and their GPUs");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    for (size_t i = 0; i < sorted.count && i < rows; i++) {
        const Gpu *gpu = sorted.items[i];
        DOCUMENT_ROW(document, table, job->hosts.items[gpu->host].name, gpu->seen.name,
                     gpu->seen.uuid,
                     gpu->ranks.count ? job_rank_words(arena, &gpu->ranks) : "idle");
    }
    note_more(document, rows, sorted.count);
}

static void view_probes(Document *document, const Job *job, size_t rows)
{
    static const Column columns[] = {{"probes", COLUMN_NUMBER},
                                     {"time", COLUMN_NUMBER},
                                     {"from", COLUMN_TEXT},
                                     {"file system", COLUMN_TEXT},
                                     {"directory", COLUMN_TEXT}};
    Arena *arena = document->arena;
    if (job->failed_probes < (rows == SIZE_MAX ? 1 : LEAST_PROBES))
        return;
    int64_t remote = 0;
    ARRAY_EACH (directory, &job->directories)
        figure_add(&remote, directory->remote ? directory->totals.failed_probes : 0);
    document_add(document, BLOCK_HEADING, "Load on the file server: %s failed probes",
                 text_count(arena, job->failed_probes));
    document_add(document, BLOCK_PARAGRAPH,
                 "That is %s a host%s. %s are known to have gone to a network file system, whose "
                 "server must answer each that the host has not cached.",
                 text_count(arena, job->failed_probes / (int64_t)job->hosts.count),
                 known(job->probes_per_second)
                     ? arena_printf(arena, ", and about %s a second during start-up",
                                    text_count(arena, job->probes_per_second))
                     : "",
                 remote ? text_count(arena, remote) : "None");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    for (size_t i = 0; i < job->directories.count && i < rows; i++) {
        const JobDirectory *directory = &job->directories.items[i];
        DOCUMENT_ROW(document, table, text_count(arena, directory->totals.failed_probes),
                     text_duration(arena, directory->totals.failed_ns),
                     search_rule_name(directory->totals.rule),
                     directory->filesystem ? directory->filesystem : "-", directory->totals.path);
    }
}

void view_job_detail(Document *document, const Job *job, size_t rows)
{
    size_t fewer = rows == SIZE_MAX ? rows : rows - rows / 3;
    view_stuck(document, job, rows);
    view_ranks(document, job, fewer);
    view_hosts(document, job, fewer);
    view_costs(document, job, &job->libraries, rows);
    view_variants(document, job, fewer);
    view_gpus(document, job, rows);
    view_probes(document, job, fewer);
    view_later(document, job);
    view_costs(document, job, &job->calls, fewer);
}
