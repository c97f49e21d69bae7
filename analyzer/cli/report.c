#include "cli/report.h"

#include "base/text.h"
#include "cli/output.h"
#include "cli/window.h"
#include "findings/job/survey.h"
#include "findings/rules.h"
#include "load/load.h"
#include "model/process/files.h"
#include "view/job.h"
#include "view/timeline.h"

enum {
    TELLING_RANKS = 8,
    RANKS_DRAWN = 4
};

static RankList ranks_to_list(Arena *arena, const Job *job, ReportOptions options)
{
    return job_sample(arena, job,
                      options.rows == SIZE_MAX || job->ranks.count <= JOB_RANKS_EXAMINED
                          ? SIZE_MAX
                          : TELLING_RANKS);
}

static void list_ranks(Document *document, const Job *job, ReportOptions options)
{
    RankList ranks = ranks_to_list(document->arena, job, options);
    ARRAY_EACH (rank, &ranks) {
        Arena scratch = {0};
        const Process *process = job_read_rank(&scratch, job, *rank);
        if (process)
            json_array_append_new(json_object_get(document->json, "processes"),
                                  view_process_json(&scratch, process));
        arena_free(&scratch);
    }
}

static void draw_rank(Document *document, const Run *run, const Rank *rank)
{
    const Job *job = run->job;
    const char *remark = rank->stuck                ? " (stuck)"
                         : rank == job->pace_setter ? " (slowest)"
                         : rank == job->median      ? " (median)"
                                                    : "";
    const char *label =
        arena_printf(document->arena, "rank %lld%s", (long long)rank->number, remark);
    if (rank == job->pace_setter) {
        view_wait_timeline(document, run, label);
        return;
    }
    Arena scratch = {0};
    const Process *process = job_read_rank(&scratch, job, rank);
    if (process)
        view_timeline(document, process,
                      process->trace->start_ns + rank->summary->wait->after_seen_ns, label);
    arena_free(&scratch);
}

static void draw_ranks(Document *document, const Run *run)
{
    const Job *job = run->job;
    RankList sample = job_sample(document->arena, job, JOB_RANKS_EXAMINED);
    size_t most = document->whole_timelines ? sample.count : RANKS_DRAWN;
    draw_rank(document, run, job->pace_setter);
    if (job->median != job->pace_setter)
        draw_rank(document, run, job->median);
    ARRAY_EACH (rank, &sample)
        if (*rank != job->pace_setter && *rank != job->median &&
            json_array_size(document->timelines) < most &&
            (document->whole_timelines || (*rank)->stuck))
            draw_rank(document, run, *rank);
}

static void report_job(Document *document, const Run *run, ReportOptions options)
{
    Findings findings = run_findings(document->arena, run, JOB_RANKS_EXAMINED);
    if (run->processes.count > 1)
        files_attach(document->arena, run->processes.items[run->processes.count - 1]);
    view_job(document, run, &findings, options);
    if (document->timelines)
        draw_ranks(document, run);
    else if (options.with_json)
        list_ranks(document, run->job, options);
}

void report_make(Document *document, const Run *run, ReportOptions options)
{
    if (run->job) {
        report_job(document, run, options);
        return;
    }
    Findings findings = run_findings(document->arena, run, 0);
    view_report(document, run, &findings, options);
}

static const char *joined(Arena *arena, const Arguments *arguments, const char *name)
{
    const Strings *values = arguments_all(arguments, name);
    return values->count ? text_join(arena, values, ",") : NULL;
}

bool report_read_selection(Arena *arena, const Arguments *arguments, Selection *selection,
                           Error *error)
{
    *selection = (Selection){.job = arguments_get(arguments, "job"),
                             .ranks = joined(arena, arguments, "rank"),
                             .hosts = joined(arena, arguments, "host"),
                             .may_survey = true,
                             .must_survey = arguments_get(arguments, "survey") != NULL};
    const char *pid = arguments_get(arguments, "pid");
    char *end = NULL;
    selection->pid = pid ? strtoll(pid, &end, 10) : 0;
    if (pid && (*end || selection->pid <= 0))
        return FAIL(error, "--pid takes a number, not '%s'", pid);
    return selection_check_ranks("--rank", selection->ranks, error);
}

static int run_report(Arena *arena, const Arguments *arguments, Error *error)
{
    if (arguments->operands.count != 1) {
        error_set(error,
                  "report takes one recording, and was given %zu; see 'firstcall report --help'",
                  arguments->operands.count);
        return EXIT_TROUBLE;
    }
    Output output;
    Selection selection;
    Source source;
    Run run;
    SiteJobs jobs = {0};
    if (!output_choose(arena, arguments, &output, error) ||
        !report_read_selection(arena, arguments, &selection, error) ||
        !window_read(arguments, &selection.window, error) ||
        !source_open(arena, arguments->operands.items[0], &source, error) ||
        !load_source(arena, &source, &selection, &run, &jobs, error))
        return EXIT_TROUBLE;
    const Survey *survey = run.subject ? NULL : survey_build(arena, &jobs, &selection);
    if (survey && !survey->jobs.count) {
        error_set(error, "%s holds no job%s", run.path,
                  selection_narrows(&selection) ? " with those ranks or hosts"
                                                : ", only shells and launchers");
        return EXIT_TROUBLE;
    }
    Document document = output_document(arena, arguments, &output);
    document.in_full |= arguments_get(arguments, "all") != NULL;
    ReportOptions options = {arguments_get(arguments, "all") ? SIZE_MAX : REPORT_ROWS,
                             output.format->print != render_text};
    if (survey && document.whole_timelines) {
        error_set(
            error,
            "a trace is of one job, and %s holds %zu: choose with --job, or name its directory",
            source.path, survey->jobs.count);
        json_decref(document.timelines);
        return EXIT_TROUBLE;
    }
    if (survey)
        view_survey(&document, &run, survey, options.rows);
    else
        report_make(&document, &run, options);
    return output_write(&output, &document, error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}

static const Option options[] = {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_DETAILS,
    OPTION_KEEP_ARGUMENTS,
    {"all", 'a', NULL, "list every library, directory, call and rank, however cheap"},
    OPTIONS_WINDOW,
    OPTIONS_SELECTION,
    {"pid", 0, "PID", "report on this process"},
    {"survey", 0, NULL, "rank all the jobs in DIR, even if they share one directory"},
    {0},
};

const Command command_report = {
    .name = "report",
    .summary = "explain a recording",
    .usage = "[OPTION]... DIR",
    .description =
        "Says how long the command took to start, where the time went and what to change. DIR is\n"
        "a recording from 'firstcall run' or FIRSTCALL_OUT, one of its files, or a bundle; the\n"
        "program may still be running. A parallel job gets one report over all its ranks, and a\n"
        "tree of many jobs a ranking by node-hours.",
    .options = options,
    .run = run_report,
};
