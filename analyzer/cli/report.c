#include "cli/report.h"

#include "base/text.h"
#include "cli/output.h"
#include "model/files.h"
#include "rules/rules.h"

void report_make(Document *document, const Run *run, ReportOptions options)
{
    files_attach(document->arena, run->subject);
    Findings findings = rules_apply(document->arena, run->subject);
    view_report(document, run, &findings, options);
}

static bool choose_subject(const char *text, Run *run, Error *error)
{
    if (!text)
        return true;
    char *end;
    long long pid = strtoll(text, &end, 10);
    return *text && !*end ? run_choose_pid(run, pid, error)
                          : FAIL(error, "--pid takes a number, not '%s'", text);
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
    Run run;
    if (!output_choose(arena, arguments, &output, error) ||
        !run_load(arena, arguments->operands.items[0], &run, error) ||
        !choose_subject(arguments_get(arguments, "pid"), &run, error))
        return EXIT_TROUBLE;
    Document document = output_document(arena, arguments, &output);
    report_make(&document, &run,
                (ReportOptions){arguments_get(arguments, "all") ? SIZE_MAX : REPORT_ROWS,
                                output.format->print != render_text});
    return output_write(&output, &document, error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}

static const Option options[] = {
    OPTION_FORMAT("text (the default) or json"),
    OPTION_OUTPUT,
    {"all", 'a', NULL, "list every library, directory and call, however cheap"},
    {"pid", 0, "PID", "report on this process"},
    {0},
};

const Command command_report = {
    .name = "report",
    .summary = "explain a recording",
    .usage = "[OPTION]... DIR",
    .description =
        "Says how long start-up took, where the time went and what to change. DIR is a recording\n"
        "from 'firstcall run' or FIRSTCALL_OUT, or one of its files. Of several processes, the\n"
        "report is about the one that got furthest with CUDA.",
    .options = options,
    .run = run_report,
};
