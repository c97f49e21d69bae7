#include "launch/launch.h"

#include <errno.h>
#include <limits.h>
#include <strings.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/text.h"
#include "launch/child.h"
#include "launch/handover.h"
#include "launch/launcher_file.h"
#include "launch/monitor.h"
#include "launch/program.h"
#include "launch/shim.h"
#include "launch/spool_limit.h"
#include "recording/arguments.h"
#include "sampler/sampler.h"

bool launch_parse_mode(const char *text, Mode *mode, Error *error)
{
    *mode = !text                              ? 0
            : strcasecmp(text, "audit") == 0   ? MODE_AUDIT
            : strcasecmp(text, "preload") == 0 ? MODE_PRELOAD
                                               : 0;
    return !text || *mode || FAIL(error, "there is no mode '%s'; it is audit or preload", text);
}

/* The absolute path, or NULL. */
static const char *prepare_directory(Arena *arena, const char *path, Error *error)
{
    char resolved[PATH_MAX];
    if (file_make_directories(arena, path, error)) {
        bool writable = realpath(path, resolved) && access(resolved, W_OK | X_OK) == 0;
        if (writable && !file_disk_is_full(resolved))
            return arena_strdup(arena, resolved);
        error_set(error, "cannot write to %s: %s", path, strerror(writable ? ENOSPC : errno));
    }
    return NULL;
}

static void add_shim(Arena *arena, const Launch *launch, const Program *program, const char *shim,
                     const char *directory, Strings *environment)
{
    Mode mode = launch->mode ? launch->mode : program->no_audit ? MODE_PRELOAD : MODE_AUDIT;
    environment_add_shim(arena, environment, shim, mode);
    environment_set(arena, environment, "FIRSTCALL_OUT", directory);
    courier_offer(arena, &launch->courier, environment);
    environment_set(arena, environment, FORMAT_SECCOMP_VARIABLE, "000");
    environment_set(arena, environment, TYPED_VARIABLE,
                    arguments_fingerprint(arena, &launch->arguments));
    environment_set(arena, environment, "FIRSTCALL_PRELOAD_REASON",
                    launch->mode ? NULL : program->no_audit);
    environment_set(arena, environment, "FIRSTCALL_AUDIT_IF_SAFE",
                    !launch->mode && mode == MODE_AUDIT ? "1" : NULL);
    environment_set(arena, environment, SAMPLER_HURRY_VARIABLE,
                    launch->stop_after_startup ? "1" : NULL);
    handover_offer(arena, environment, launch->samples);
    if (mode == MODE_PRELOAD && launch->samples && text_equal(text_basename(program->path), "srun"))
        notice("in preload mode, srun's ranks are not sampled; to sample them, type: srun "
               "[OPTION]... firstcall run -- PROGRAM");
}

static FILE *begin_file(Arena *arena, const char *directory, const Launch *launch,
                        const Strings *environment, const Program *program, const Child *child)
{
    char resolved[PATH_MAX];
    LauncherStart start = {child->pid,
                           child->exec_ns,
                           child->real_time_ns,
                           .arguments = &launch->arguments,
                           .environment = environment,
                           .warning = program->no_shim};
    *ARRAY_PUSH(arena, &start.facts) =
        (Pair){"exe", realpath(program->path, resolved) ? resolved : program->path};
    if (program->fully_static)
        *ARRAY_PUSH(arena, &start.facts) = (Pair){"fully_static", "1"};
    if (launch->window.from == FROM_EXEC)
        *ARRAY_PUSH(arena, &start.facts) = (Pair){WINDOW_FACT_FROM, "exec"};
    if (launch->window.text)
        *ARRAY_PUSH(arena, &start.facts) = (Pair){WINDOW_FACT_UNTIL, launch->window.text};
    return launcher_file_begin(arena, directory, &start);
}

bool launch_run(Arena *arena, const Launch *launch, Launched *launched, Error *error)
{
    *launched = (Launched){.status = EXIT_TROUBLE};
    Program program;
    child_survive_failed_writes();
    const char *shim = shim_find(arena, error);
    shim = shim ? shim_name_for_loader(arena, shim, error) : NULL;
    if (!shim || !program_find(arena, launch->arguments.items[0],
                               environment_get(&launch->environment, "PATH"), &program,
                               &launched->status, error))
        return false;
    Error unusable;
    const char *spool = launch->courier.spool;
    const char *directory =
        spool ? launch->courier.recording : prepare_directory(arena, launch->directory, &unusable);
    /* A job is not lost for want of a place to record it, unless that is all it is run for. */
    if (!directory && launch->stop_after_startup)
        return FAIL(error, "--stop-after-startup needs a recording: %s", unusable.message);
    if (!directory)
        notice("no recording: %s", unusable.message);
    Strings environment = launch->environment;
    environment_set(arena, &environment, RUN_VARIABLE, own_files_new_id(arena));
    const Strings given = environment;
    environment_remove_shim(arena, &environment);
    if (directory && launch->samples)
        sampler_prepare(arena, &environment);
    Invocation invocation = {program.path, launch->arguments, environment, program.no_shim};
    if (directory && !program.keep_shim_away) {
        add_shim(arena, launch, &program, shim, directory, &invocation.environment);
        tools_prepare(arena, &invocation);
        program.no_shim = invocation.warning;
    }

    Child child = {.streams = launch->streams, .limit_ns = launch->limit_ns};
    if (directory && program.fully_static)
        child.trap = to_main_plan(program.path);
    Monitor monitor;
    if (!monitor_prepare(&monitor, launch, &child.streams, error))
        return false;
    if (directory && !program.keep_shim_away)
        handover_name_stderr(arena, &invocation.environment,
                             child.streams ? child.streams[STDERR_FILENO] : STDERR_FILENO);
    if (launch_adopts_orphans(launch))
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    OwnFiles files = {directory, .environment = &given};
    if (launch->before_start)
        launch->before_start(launch->context);
    int problem = child_start(arena, &invocation, &child);
    if (problem) {
        monitor_start(&monitor, files, NULL);
        monitor_finish(&monitor);
        launched->status = problem == ENOENT ? 127 : 126;
        return FAIL(error, "cannot run %s: %s", program.path,
                    problem == ENOENT ? "its interpreter does not exist" : strerror(problem));
    }
    FILE *file =
        directory ? begin_file(arena, spool ? spool : directory, launch, &given, &program, &child)
                  : NULL;
    if (!file && launch->stop_after_startup)
        notice("--stop-after-startup will not come: cannot write to %s: %s", directory,
               strerror(errno));
    monitor_start(&monitor, files, file);
    Sampler *sampler =
        file && launch->samples ? sampler_start(child.pid, file, &environment) : NULL;
    *launched = (Launched){0, directory != NULL, child.pid, child_wait(&child), .stopped = false};
    sampler_finish(sampler);
    launched->lost_output = !monitor_finish(&monitor);
    launched->stopped = monitor.stop.began_ns != 0;
    spool_limit_report(arena, spool, file);
    launcher_file_finish(file, &launched->outcome);
    /* If the directory was removed meanwhile, the shim said so when the program exited. */
    if (directory && !spool && !program.no_shim && !launch->streams &&
        WIFEXITED((int)launched->outcome.wait_status))
        launched->recorded = access(directory, F_OK) == 0;
    return true;
}
