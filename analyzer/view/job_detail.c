/* The tables of a job's report. Each is left out when it has nothing worth a look. */
#include "base/text.h"
#include "model/process/names.h"
#include "view/job.h"

enum {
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
    static const Column columns[] = {
        {"rank", COLUMN_NUMBER},     {"host", COLUMN_TEXT},
        {"start-up", COLUMN_NUMBER}, {"more than usual", COLUMN_NUMBER},
        {"mostly in", COLUMN_TEXT},  {"", COLUMN_TEXT}};
    Arena *arena = document->arena;
    if (job->slowest.count < 2)
        return;
    document_add(document, BLOCK_HEADING, "Slowest ranks");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    for (size_t i = 0; i < job->slowest.count && i < rows; i++) {
        const Rank *rank = job->slowest.items[i];
        bool over = rank->excess_ns > larger(MILLISECOND, job->wait.median_ns / 100);
        const char *owner =
            rank->slow_library ? text_basename(rank->slow_library) : rank->slow_package;
        const char *phase = over ? phase_words[rank->slow_phase].label : "";
        DOCUMENT_ROW(document, table, arena_printf(arena, "%lld", (long long)rank->number),
                     rank->summary->node.host, text_duration(arena, rank->summary->wait->total_ns),
                     over ? text_signed_duration(arena, rank->excess_ns) : "",
                     over && owner ? arena_printf(arena, "%s (%s)", phase, owner) : phase,
                     rank->late ? arena_printf(arena, "late for %s", job->lateness.call) : "");
    }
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
                 job->wait.median_ns > 0
                     ? arena_printf(arena, ", and about %s a second during start-up",
                                    text_count(arena, figure_share(job->failed_probes, SECOND,
                                                                   job->wait.median_ns)))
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
    view_job_phases(document, job);
    view_ranks(document, job, fewer);
    view_job_hosts(document, job, fewer);
    view_job_packages(document, job, fewer);
    view_job_libraries(document, job, rows);
    view_variants(document, job, fewer);
    view_gpus(document, job, rows);
    view_probes(document, job, fewer);
    view_job_later(document, job);
    view_job_calls(document, job, fewer);
}
