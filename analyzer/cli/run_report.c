#include "cli/run_report.h"

#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/report.h"
#include "job/job.h"
#include "render/render.h"

enum {
    MOST_RANKS_REPORTED = 256, /* reading more would hold the allocation up */
    WAIT_STEP_MICROSECONDS = 100000,
    WAIT_STEPS = 30
};

static void print(Arena *arena, const Run *run)
{
    Document document = {arena, .command = "report"};
    report_make(&document, run, (ReportOptions){REPORT_ROWS, false});
    document_add(&document, BLOCK_NOTE, "To see this again: firstcall report %s",
                 text_shell_word(arena, run->path));
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    fputc('\n', stderr);
    render_text(&document, stderr);
    fflush(stderr);
    json_decref(document.json);
}

void run_report_now(const char *directory)
{
    Arena arena = {0};
    Run run;
    Error problem;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    if (run_load(&arena, directory, &run, &problem))
        print(&arena, &run);
    else
        notice("%s", problem.message);
    arena_free(&arena);
}

static bool print_if_ended(const char *directory)
{
    Arena arena = {0};
    Run run;
    Error ignored;
    bool ended = run_load(&arena, directory, &run, &ignored) && run.job &&
                 !run.job->missing.count && !run.job->stuck_count && !run.job->running_count;
    if (ended)
        print(&arena, &run);
    arena_free(&arena);
    return ended;
}

void run_report_for_job(const char *directory, const Placement *place, bool may_wait)
{
    if (place->rank != 0)
        return;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    may_wait &= known(place->size) && place->size <= MOST_RANKS_REPORTED;
    for (int step = 0; may_wait && step < WAIT_STEPS; step++) {
        if (print_if_ended(directory))
            return;
        usleep(WAIT_STEP_MICROSECONDS);
    }
    Arena arena = {0};
    notice("for the report on the whole job: firstcall report %s",
           text_shell_word(&arena, directory));
    arena_free(&arena);
}
