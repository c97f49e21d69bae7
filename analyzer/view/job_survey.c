/* The report on a tree of jobs: what to fix first. */
#include "base/text.h"
#include "base/values.h"
#include "view/findings.h"
#include "view/job.h"
#include "view/notes.h"
#include "view/wait.h"

#define HOUR (3600 * SECOND)

enum {
    ROWS_IN_BRIEF = 5
};

static const char *in_units(Arena *arena, int64_t node_ns, int64_t unit_ns)
{
    int decimals = 0;
    for (int64_t enough_ns = 100 * unit_ns; node_ns && node_ns < enough_ns && decimals < 8;
         decimals++)
        enough_ns /= 10;
    return decimals ? arena_printf(arena, "%.*f", decimals, (double)node_ns / (double)unit_ns)
                    : text_count(arena, (node_ns / (unit_ns / 2) + 1) / 2);
}

static const char *unit_of(const Survey *survey)
{
    return survey->node_ns < HOUR ? "node-seconds" : "node-hours";
}

static const char *node_time(Arena *arena, const Survey *survey, int64_t node_ns)
{
    return in_units(arena, node_ns, survey->node_ns < HOUR ? SECOND : HOUR);
}

static const char *jobs_counted(Arena *arena, int64_t count)
{
    return text_counted(arena, count, "job", "jobs");
}

static const char *label_of(Arena *arena, const SurveyEntry *entry)
{
    const char *culprit = entry->library ? entry->library : entry->example.owner.name;
    return culprit ? arena_printf(arena, "%s in %s", entry->name, culprit) : entry->name;
}

static const char *headline(Arena *arena, const Survey *survey)
{
    const SurveyEntry *top = survey->findings.items;
    const char *advice = "There is nothing to fix.";
    if (!survey->is_quick)
        advice = arena_printf(
            arena, "No finding explains it: %s took the most, %s %s.", survey->programs.items->name,
            node_time(arena, survey, survey->programs.items->node_ns), unit_of(survey));
    if (top)
        advice = arena_printf(arena, "Fix %s first: it cost %s %s in %s.", label_of(arena, top),
                              node_time(arena, survey, top->node_ns), unit_of(survey),
                              jobs_counted(arena, top->job_count));
    return arena_printf(arena, "%s spent %s %s starting. %s",
                        jobs_counted(arena, (int64_t)survey->jobs.count),
                        node_time(arena, survey, survey->node_ns), unit_of(survey), advice);
}

typedef struct {
    const char *heading, *title, *list_key, *name_key;
} Ranking;

static void view_entries(Document *document, const Survey *survey, const SurveyEntries *entries,
                         Ranking ranking, size_t rows)
{
    const Column columns[] = {{unit_of(survey), COLUMN_NUMBER},
                              {"jobs", COLUMN_NUMBER},
                              {"", COLUMN_BAR},
                              {ranking.title, COLUMN_TEXT}};
    Arena *arena = document->arena;
    json_t *list = set_array(json_object_get(document->json, "survey"), ranking.list_key);
    if (!entries->count)
        return;
    document_add(document, BLOCK_HEADING, "%s", ranking.heading);
    Table *table = document_table(document, columns, COUNT_OF(columns));
    ARRAY_EACH (entry, entries) {
        json_t *object = append_object(list);
        set_text(object, ranking.name_key, entry->name);
        if (entries == &survey->findings) {
            set_text(object, "library", entry->library);
            set_text(object, "owner_kind", owner_kind_key(entry->example.owner.kind));
            set_text(object, "owner", entry->example.owner.name);
        }
        set_figure(object, "job_count", entry->job_count);
        set_figure(object, "node_ns", entry->node_ns);
        if (rows == SIZE_MAX || entry == entries->items ||
            (json_array_size(list) <= rows && entry->node_ns >= survey->node_ns / 1000))
            DOCUMENT_ROW(document, table, node_time(arena, survey, entry->node_ns),
                         text_count(arena, entry->job_count),
                         document_bar(document, entry->node_ns, survey->node_ns),
                         label_of(arena, entry));
    }
}

static void view_jobs(Document *document, const Survey *survey, size_t rows)
{
    const Column columns[] = {
        {unit_of(survey), COLUMN_NUMBER}, {"start-up", COLUMN_NUMBER}, {"hosts", COLUMN_NUMBER},
        {"ranks", COLUMN_NUMBER},         {"job", COLUMN_TEXT},        {"program", COLUMN_TEXT},
        {"directory", COLUMN_TEXT}};
    Arena *arena = document->arena;
    json_t *list = set_array(json_object_get(document->json, "survey"), "jobs");
    document_add(document, BLOCK_HEADING,
                 "Costliest jobs (--job, or its directory, reports on one)");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    ARRAY_EACH (job, &survey->jobs) {
        json_t *object = append_object(list);
        set_text(object, "id", job->id);
        set_text(object, "directory", job->directory);
        set_text(object, "exe", job->exe);
        set_figure(object, "rank_count", job->rank_count);
        set_figure(object, "host_count", job->host_count);
        set_figure(object, "startup_ns", job->finished ? job->startup_ns : UNKNOWN);
        set_figure(object, "wait_ns", job->finished ? job->wait_ns : UNKNOWN);
        set_figure(object, "node_ns", job->node_ns);
        if (json_array_size(list) <= rows)
            DOCUMENT_ROW(document, table, node_time(arena, survey, job->node_ns),
                         job->finished ? text_duration(arena, job->wait_ns) : "unfinished",
                         text_count(arena, job->host_count), text_count(arena, job->rank_count),
                         job->id, text_basename(job->exe), job->directory);
    }
}

/* Their costs are node time, summed over jobs. */
static void view_advice(Document *document, const Survey *survey, size_t rows)
{
    Arena *arena = document->arena;
    Findings findings = {0};
    for (size_t i = 0; i < survey->findings.count && i < rows; i++) {
        const SurveyEntry *entry = &survey->findings.items[i];
        Finding *finding = ARRAY_PUSH(arena, &findings);
        *finding = entry->example;
        finding->cost_ns = entry->node_ns;
        finding->evidence = arena_printf(
            arena, "That is node time, over %s. The costliest is in %s: %s",
            jobs_counted(arena, entry->job_count), entry->directory, finding->evidence);
    }
    view_findings(document, &findings, findings.items);
}

void view_survey(Document *document, const Run *run, const Survey *survey, size_t rows)
{
    Arena *arena = document->arena;
    const char *answer = headline(arena, survey), *damage = view_damage(arena, &run->tree, NULL);
    answer = damage ? arena_printf(arena, "%s %s", damage, answer) : answer;
    document->json = value_root(document->command);
    set_text(document->json, "summary", answer);
    json_t *root = set_object(document->json, "survey");
    set_figure(root, "job_count", (int64_t)survey->jobs.count);
    set_figure(root, "node_ns", survey->node_ns);
    document_add(document, BLOCK_LEAD, "%s", answer);
    size_t first_rows = document->in_full ? rows : ROWS_IN_BRIEF;
    document->priority = PRIORITY_TABLE;
    view_entries(document, survey, &survey->findings,
                 (Ranking){"Findings, by node time lost", "finding", "findings", "id"}, first_rows);
    view_advice(document, survey, rows == SIZE_MAX ? rows : rows / 2);
    document->priority = survey->findings.count ? PRIORITY_DETAIL : PRIORITY_TABLE;
    view_entries(document, survey, &survey->programs,
                 (Ranking){"Programs, by node time in start-up", "program", "programs", "exe"},
                 first_rows);
    document->priority = PRIORITY_DETAIL;
    view_entries(
        document, survey, &survey->packages,
        (Ranking){"Python packages, by node time in start-up", "package", "packages", "name"},
        rows);
    view_entries(document, survey, &survey->libraries,
                 (Ranking){"Libraries, by node time in start-up", "library", "libraries", "path"},
                 rows);
    view_jobs(document, survey, rows);
    Strings notes = run->notes;
    if (survey->sampled_count)
        *ARRAY_PUSH(arena, &notes) = arena_printf(
            arena, "In %s, not every rank was recorded, and only the hosts that were seen count.",
            jobs_counted(arena, (int64_t)survey->sampled_count));
    if (survey->open_ended_count)
        *ARRAY_PUSH(arena, &notes) =
            arena_printf(arena,
                         "%s had neither samples nor repeated launches to show where the work "
                         "began. What they did "
                         "after their last set-up is not counted as node time.",
                         jobs_counted(arena, (int64_t)survey->open_ended_count));
    document_add(document, BLOCK_HEADING, "About these jobs");
    document_add(
        document, BLOCK_NOTE,
        "A job's node time is the wait for its slowest rank, times its hosts. A program that ran "
        "by itself counts as a job on one host. Findings may overlap.");
    view_caveats(document, NULL, &notes);
    set_value(document->json, "notes", value_texts(&notes));
    set_array(document->json, "processes");
}
