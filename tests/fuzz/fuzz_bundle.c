/* Whatever a bundle holds, there is a report or an error, also once it is redacted. An input is the
 * tar file without its gzip, so that mutations reach the manifest, the catalog and the records. */
#include "bundle/bundle.h"
#include "cli/report.h"
#include "load/load.h"
#include "view/job.h"

static void report(Arena *arena, const Source *source)
{
    Run run;
    SiteJobs jobs = {0};
    Error error;
    if (!load_source(arena, source, &(Selection){.may_survey = true}, &run, &jobs, &error))
        return;
    Document document = {arena, .command = "report"};
    if (!run.subject) {
        const Survey *survey = survey_build(arena, &jobs, &(Selection){0});
        if (survey->jobs.count)
            view_survey(&document, &run, survey, SIZE_MAX);
    } else {
        report_make(&document, &run, (ReportOptions){SIZE_MAX, true});
        view_scaling(&document, &run, &run);
    }
    json_decref(document.json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Error error;
    Source source = {"bundle", .catalog = &(Catalog){.arena = &arena}};
    if (bundle_read_bytes(&arena, (Bytes){data, size}, &source, &error)) {
        report(&arena, &source);
        bundle_redact(&arena, &source);
        report(&arena, &source);
    }
    arena_free(&arena);
    return 0;
}
