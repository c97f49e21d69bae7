#include "cli/run_report.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/report.h"
#include "load/load.h"
#include "render/render.h"

enum {
    MOST_RANKS_REPORTED = 256, /* reading more would hold the allocation up */
    WAIT_STEP_MICROSECONDS = 100000,
    WAIT_STEPS = 30
};

static void print(Arena *arena, const Run *run)
{
    Document document = {arena, .command = "report",
                         .more = arena_printf(arena, "firstcall report --details %s",
                                              text_shell_word(arena, run->path))};
    report_make(&document, run, (ReportOptions){REPORT_ROWS, false});
    Document brief = render_brief(&document, render_text);
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    fputc('\n', stderr);
    render_text(&brief, stderr);
    fflush(stderr);
    json_decref(document.json);
}

/* The report is made by a child, so that running out of memory there leaves the launcher to end as
 * the program did. True in that child. */
static bool fork_reporter(const char *directory)
{
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    fflush(NULL);
    int status = EXIT_TROUBLE;
    pid_t reporter = fork();
    if (reporter == 0)
        return true;
    if (reporter < 0 || waitpid(reporter, &status, 0) < 0 || status != 0)
        notice("the report could not be made; the recording is in %s", directory);
    return false;
}

void run_report_now(const char *directory, int64_t launch_pid)
{
    if (!fork_reporter(directory))
        return;
    Arena arena = {0};
    Run run;
    Error problem;
    if (load_path(&arena, directory, &(Selection){.launch_pid = launch_pid}, &run, &problem))
        print(&arena, &run);
    else
        notice("%s", problem.message);
    _exit(EXIT_SUCCESS);
}

static bool print_if_ended(const char *directory, int64_t launch_pid)
{
    Arena arena = {0};
    Run run;
    Error ignored;
    bool ended =
        load_path(&arena, directory, &(Selection){.launch_pid = launch_pid}, &run, &ignored) &&
        run.job && !run.job->missing.count && !run.job->stuck_count && !run.job->running_count;
    if (ended)
        print(&arena, &run);
    arena_free(&arena);
    return ended;
}

void run_report_for_job(const char *directory, int64_t launch_pid, const Placement *place,
                        bool may_wait)
{
    if (place->rank != 0 || !fork_reporter(directory))
        return;
    may_wait &= known(place->size) && place->size <= MOST_RANKS_REPORTED;
    for (int step = 0; may_wait && step < WAIT_STEPS; step++) {
        if (print_if_ended(directory, launch_pid))
            _exit(EXIT_SUCCESS);
        usleep(WAIT_STEP_MICROSECONDS);
    }
    Arena arena = {0};
    notice("for the report on the whole job: firstcall report %s",
           text_shell_word(&arena, directory));
    _exit(EXIT_SUCCESS);
}
