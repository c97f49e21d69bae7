#include "findings/job/survey.h"

#include "base/keyed.h"
#include "base/text.h"
#include "findings/job/findings.h"
#include "findings/verdict.h"
#include "load/load.h"
#include "load/ranks.h"

typedef struct {
    Arena *arena;
    Survey *survey;
    Map programs, libraries, packages, findings;
} Builder;

static const char *kept(Arena *arena, const char *text)
{
    return text ? arena_strdup(arena, text) : NULL;
}

/* Charges the latest job's node time to an entry. */
static SurveyEntry *charge(Builder *builder, SurveyEntries *entries, Map *places, const char *key,
                           int64_t ns)
{
    const Survey *survey = builder->survey;
    SurveyEntry *entry = KEYED_ITEM(builder->arena, entries, builder->arena, places, key);
    entry->name = entry->name ? entry->name : kept(builder->arena, key);
    entry->job_count += entry->last_job != survey->jobs.count;
    entry->last_job = survey->jobs.count;
    figure_add(&entry->node_ns,
               figure_share(or_zero(ns), survey->jobs.items[survey->jobs.count - 1].host_count, 1));
    return entry;
}

static void add_findings(Builder *builder, Arena *scratch, const Job *job, const Run *run)
{
    Arena *arena = builder->arena;
    Findings findings = run_findings(scratch, run, 1);
    Verdict verdict = verdict_of(run->wait, job, &findings);
    builder->survey->is_quick &=
        verdict.kind == VERDICT_NOTHING && !verdict.failed && !findings.count;
    ARRAY_EACH (finding, &findings) {
        if ((finding->shared_with && !finding->cost_ns) || finding->saves_nothing)
            continue;
        /* A rank's number means nothing in another job. */
        Owner owner = finding->id == FINDING_LATE_RANK && finding->owner.kind == OWNER_PEER
                          ? (Owner){0}
                          : finding_owner(finding);
        const char *culprit = finding->library ? finding->library : owner.name;
        const char *key = arena_printf(scratch, "%d %s", finding->id, culprit ? culprit : "");
        SurveyEntry *entry =
            charge(builder, &builder->survey->findings, &builder->findings, key, finding->cost_ns);
        int64_t node_ns = figure_share(or_zero(finding->cost_ns), (int64_t)job->hosts.count, 1);
        if (entry->example.id && node_ns <= entry->most_node_ns)
            continue;
        entry->most_node_ns = node_ns;
        entry->directory = job->pace_setter->summary->node.directory;
        entry->name = finding_name(finding->id);
        entry->library = kept(arena, finding->library);
        entry->example =
            (Finding){.id = finding->id,
                      .cause = finding->cause,
                      .owner = {owner.kind, kept(arena, owner.name), kept(arena, owner.library)},
                      .library = entry->library,
                      .cost_ns = finding->cost_ns,
                      .estimated = finding->estimated,
                      .evidence = kept(arena, finding->evidence),
                      .advice = kept(arena, finding->advice),
                      .command = kept(arena, finding->command),
                      .actor = finding->actor};
    }
}

static void add_package(Builder *builder, const Share *share)
{
    if (share->owner.kind == OWNER_PACKAGE)
        charge(builder, &builder->survey->packages, &builder->packages, share->owner.name,
               share->ns);
}

/* The share of another program has parts, which may be packages too, such as those that conda
 * imports. */
static void add_packages(Builder *builder, const Shares *shares)
{
    ARRAY_EACH (share, shares) {
        add_package(builder, share);
        for (size_t i = 0;
             share->owner.kind == OWNER_PROGRAM && share->parts && i < share->parts->shares.count;
             i++)
            add_package(builder, &share->parts->shares.items[i]);
    }
}

/* With neither samples nor launches, nothing could have shown steady work, and the wait is the
 * whole run. A ranking by that would be one of long jobs. */
static int64_t starting_ns(Survey *survey, const Wait *wait)
{
    if (wait->window.until != UNTIL_AUTO || wait->steady.sign || sampled_any(wait->sampled))
        return wait->total_ns;
    Arena scratch = {0};
    int64_t open_ns =
        tally_between(&scratch, &wait->run, wait->set_up_end_ns, wait->end_ns).unexplained_ns;
    arena_free(&scratch);
    bool has_work = open_ns > wait->total_ns / 10;
    survey->open_ended_count += has_work;
    return wait->total_ns - (has_work ? open_ns : 0);
}

static void add_job(Builder *builder, Arena *scratch, const Job *job, const Run *run)
{
    Survey *survey = builder->survey;
    const Summary *pace = job->pace_setter->summary;
    int64_t hosts = (int64_t)job->hosts.count, wait_ns = starting_ns(survey, run->wait);
    SurveyJob *row = ARRAY_PUSH(builder->arena, &survey->jobs);
    *row = (SurveyJob){kept(builder->arena, job->id),
                       pace->node.directory,
                       job->exe,
                       larger(job->size, (int64_t)job->ranks.count),
                       hosts,
                       pace->node.startup_ns,
                       run->wait->total_ns,
                       figure_share(wait_ns, hosts, 1),
                       !job->stuck_count};
    figure_add(&survey->node_ns, row->node_ns);
    survey->sampled_count += job->size > (int64_t)job->ranks.count;
    charge(builder, &survey->programs, &builder->programs, job->exe, wait_ns);
    for (size_t i = 0; i < pace->libraries->count; i++)
        if (pace->libraries->items[i]->path != job->exe)
            charge(builder, &survey->libraries, &builder->libraries,
                   pace->libraries->items[i]->path, (int64_t)pace->wait->library_costs[i].ns);
    add_packages(builder, &run->wait->tally.shares);
    add_findings(builder, scratch, job, run);
}

static int by_node_time(const void *left, const void *right)
{
    const SurveyEntry *a = left, *b = right;
    return a->node_ns != b->node_ns ? ORDER(b->node_ns, a->node_ns) : strcmp(a->name, b->name);
}

static int by_job_time(const void *left, const void *right)
{
    const SurveyJob *a = left, *b = right;
    return a->node_ns != b->node_ns ? ORDER(b->node_ns, a->node_ns)
                                    : strcmp(a->directory, b->directory);
}

Survey *survey_build(Arena *arena, const SiteJobs *site, const Selection *selection)
{
    Builder builder = {arena, .survey = ARENA_NEW(arena, Survey)};
    Survey *survey = builder.survey;
    survey->is_quick = true;
    ARRAY_EACH (roster, &site->rosters) {
        Arena scratch = {0};
        const Job *job = ranks_build_job(&scratch, &site->scan, roster, selection);
        Scan family = {site->scan.source, .summaries = roster->family};
        Run run = {.window = selection->window};
        Error error;
        if (job && load_pace_setter(&scratch, &family, job, &run, &error))
            add_job(&builder, &scratch, job, &run);
        arena_free(&scratch);
    }
    ARRAY_SORT(&survey->jobs, by_job_time);
    ARRAY_SORT(&survey->programs, by_node_time);
    ARRAY_SORT(&survey->libraries, by_node_time);
    ARRAY_SORT(&survey->packages, by_node_time);
    ARRAY_SORT(&survey->findings, by_node_time);
    return survey;
}
