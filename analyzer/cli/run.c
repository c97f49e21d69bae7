#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/repeat.h"
#include "cli/run_report.h"
#include "cli/window.h"
#include "job/selection.h"
#include "launch/child.h"
#include "launch/launch.h"
#include "launch/mistakes.h"
#include "store/spool.h"

static const char *default_directory(Arena *arena, const char *program)
{
    char stamp[32];
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    const char *name = arena_printf(arena, "firstcall-%.64s-%s", text_basename(program), stamp);
    return access(name, F_OK) == 0 ? arena_printf(arena, "%s-%d", name, getpid()) : name;
}

/* Every rank must arrive at the same name by itself, so it has no time and no program in it. */
static const char *job_directory(Arena *arena, const Placement *place)
{
    const char *id = placement_job_id(arena, place);
    char *name = arena_printf(arena, "firstcall-job%s%.64s", id ? "-" : "", id ? id : "");
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '_';
    return name;
}

/* A site's filters must not apply to a user who asks for a recording. */
static void drop_site_choices(Arena *arena, Strings *environment)
{
    if (environment_get(environment, "FIRSTCALL_TREE"))
        environment_drop_filters(arena, environment);
}

/* An option stands for the variable of the same meaning. Returns the value that holds. */
static const char *setting(Arena *arena, const Arguments *arguments, const char *option,
                           Launch *launch, const char *variable)
{
    if (arguments_get(arguments, option))
        environment_set(arena, &launch->environment, variable, arguments_get(arguments, option));
    const char *value = environment_get(&launch->environment, variable);
    return value && *value ? value : NULL;
}

/* A rank that --ranks leaves out execs the program, and touches no file. */
static int become_program(Arena *arena, Launch *launch, Error *error)
{
    *ARRAY_PUSH(arena, &launch->environment) = NULL;
    environ = (char **)launch->environment.items;
    execvp(launch->arguments.items[0], (char *const *)launch->arguments.items);
    int problem = errno;
    error_set(error, "cannot run %s: %s", launch->arguments.items[0], strerror(problem));
    return problem == ENOENT ? 127 : 126;
}

/* Returns the spool, or NULL. The launcher of one rank records there itself. A launcher above
 * mpirun leaves spooling to the shim on each host. */
static const char *use_spool(Arena *arena, const char *parent, bool among_ranks, Launch *launch)
{
    Error problem;
    bool must_be_read = launch->stop_after_startup && !window_needs_launcher(&launch->window);
    if (must_be_read)
        error_set(&problem, "--stop-after-startup reads the files while they are written");
    const char *spool = parent && !must_be_read ? spool_make(arena, parent, &problem) : NULL;
    if (parent && !spool)
        notice("recording with no spool: %s", problem.message);
    if (spool && among_ranks)
        launch->directory = spool;
    if (parent)
        environment_set(arena, &launch->environment, "FIRSTCALL_SPOOL", among_ranks ? NULL : spool);
    return spool;
}

static int launch_and_report(Arena *arena, const Arguments *arguments, Launch *launch,
                             const Placement *place, Error *error)
{
    bool among_ranks = placement_is_among_ranks(place, &launch->environment, getpid());
    const char *directory = launch->directory =
        launch->directory ? launch->directory
        : among_ranks     ? job_directory(arena, place)
                          : default_directory(arena, launch->arguments.items[0]);
    if (launch_adopts_orphans(launch))
        child_leave_inherited_children();
    const char *spool = use_spool(
        arena, setting(arena, arguments, "spool", launch, "FIRSTCALL_SPOOL"), among_ranks, launch);
    /* --stop-after-startup reads the recording, and the command is run for nothing else. */
    if (!spool && !launch->stop_after_startup)
        launch->courier = courier_begin(arena, directory);
    Launched launched;
    Error problem;
    bool ran = launch_run(arena, launch, &launched, error);
    if (spool && !spool_empty(spool, directory, &problem)) {
        notice("the recording stays in %s: %s", spool, problem.message);
        launched.recorded = false;
    }
    if (launch->courier.spool && !courier_end(arena, &launch->courier, &problem)) {
        notice("%s", problem.message);
        launched.recorded = false;
    }
    if (!ran)
        return launched.status;
    if (launched.recorded && !arguments_get(arguments, "quiet")) {
        /* When a rank fails, mpirun is waiting to hear of it. */
        if (among_ranks)
            run_report_for_job(directory, launched.pid, place,
                               launched.stopped || !launched.outcome.wait_status);
        else
            run_report_now(directory, launched.pid);
    }
    if (launched.lost_output && (launched.stopped || !launched.outcome.wait_status))
        return EXIT_FAILURE;
    return launched.stopped ? EXIT_SUCCESS : child_imitate((int)launched.outcome.wait_status);
}

static int run_program(Arena *arena, const Arguments *arguments, Error *error)
{
    Launch launch = {arguments->operands, environment_copy(arena),
                     .samples = !arguments_get(arguments, "no-sample"),
                     .directory = arguments_get(arguments, "output"),
                     .stop_after_startup = arguments_get(arguments, "stop-after-startup") != NULL};
    drop_site_choices(arena, &launch.environment);
    environment_take_settings(arena, &launch.environment, &launch.arguments);
    if (!launch.arguments.count) {
        error_set(error, "run needs a program: firstcall run -- PROGRAM [ARGUMENT]...");
        return EXIT_TROUBLE;
    }
    Selection sample = {.ranks = setting(arena, arguments, "ranks", &launch, "FIRSTCALL_RANKS")};
    if (!launch_parse_mode(arguments_get(arguments, "mode"), &launch.mode, error) ||
        !window_read(arguments, &launch.window, error) ||
        !repeat_read_patience(arguments, &launch.patience_ns, error) ||
        !selection_check_ranks(arguments_get(arguments, "ranks") ? "--ranks" : "FIRSTCALL_RANKS",
                               sample.ranks, error))
        return EXIT_TROUBLE;
    Placement place = placement_of_environment(&launch.environment);
    Strings mistakes = mistakes_take(arena, &launch.environment);
    for (size_t i = 0; i < mistakes.count && place.rank <= 0; i++)
        notice("%s", mistakes.items[i]);
    if (placement_is_among_ranks(&place, &launch.environment, getpid()) &&
        !selection_takes_rank(&sample, place.rank))
        return become_program(arena, &launch, error);
    return launch_and_report(arena, arguments, &launch, &place, error);
}

static const Option options[] = {
    {"output", 'o', "DIR", "record in DIR (default: a new firstcall-PROGRAM-DATE-TIME here)"},
    {"mode", 'm', "MODE", "audit or preload (default: audit, where it is safe)"},
    {"no-sample", 0, NULL, "do not sample the command's processes"},
    {"quiet", 'q', NULL, "record, and print no report"},
    OPTIONS_WINDOW,
    {"stop-after-startup", 0, NULL,
     "end the command once the wait is over, and exit with status 0"},
    OPTION_PATIENCE,
    {"ranks", 0, "LIST", "record only these ranks, such as 0-7,16 or 0-:64 (every 64th)"},
    {"spool", 0, "DIR", "record on node-local storage in DIR, and move the files at the end"},
    {0},
};

const Command command_run = {
    .name = "run",
    .summary = "run a program, record its start-up and explain it",
    .usage = "[OPTION]... -- [NAME=VALUE]... PROGRAM [ARGUMENT]...",
    .description =
        "Runs the program as it is, with no rebuild, and reports on stderr when it ends. Its "
        "input,\n"
        "output and exit status are its own. Audit mode splits the loader's time by library;\n"
        "preload mode has search, mapping and relocation as one lump.\n\n"
        "It goes before or after mpirun, srun and their like. Either way, a job leaves one\n"
        "recording and one report; after the launcher, the default DIR is firstcall-job-ID.",
    .options = options,
    .takes_program = true,
    .run = run_program,
};
