#include "launch/join.h"

#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "launch/child.h"
#include "launch/courier.h"
#include "launch/handover.h"
#include "launch/launcher_file.h"
#include "launch/spool_limit.h"
#include "recording/environment.h"
#include "sampler/sampler.h"
#include "store/spool.h"

static FILE *begin_file(Arena *arena, const char *directory, const Invocation *rank,
                        const Child *child)
{
    char resolved[PATH_MAX];
    LauncherStart start = {child->pid,
                           child->exec_ns,
                           child->real_time_ns,
                           .arguments = &(Strings){0},
                           .environment = &rank->environment,
                           .warning = rank->warning};
    *ARRAY_PUSH(arena, &start.facts) =
        (Pair){"exe", realpath(rank->path, resolved) ? resolved : rank->path};
    *ARRAY_PUSH(arena, &start.facts) = (Pair){HANDOVER_JOINED_FACT, "1"};
    return launcher_file_begin(arena, directory, &start);
}

/* The rank must find its own pid in SLURM_TASK_PID, as it would alone. Returns the room for it. */
static char *renumber_task(Arena *arena, Strings *environment)
{
    const char *own = arena_printf(arena, "%d", getpid());
    if (!text_equal(environment_get(environment, "SLURM_TASK_PID"), own))
        return NULL;
    environment_set(arena, environment, HANDOVER_TASK_LAUNCHER, own);
    environment_set(arena, environment, "SLURM_TASK_PID",
                    arena_printf(arena, "%*s", CHILD_PID_BYTES, ""));
    return (char *)environment_get(environment, "SLURM_TASK_PID");
}

int join_run(Arena *arena, Invocation rank)
{
    Error ignored;
    const char *directory = environment_get(&rank.environment, "FIRSTCALL_OUT");
    const char *spools = environment_get(&rank.environment, "FIRSTCALL_SPOOL");
    const char *spool = spools && *spools ? spool_make(arena, spools, &ignored) : NULL;
    Courier courier = courier_found(arena, &rank.environment);
    const char *own_place = spool ? spool : courier.spool ? courier.spool : directory;
    if (!directory ||
        (own_place == directory && !file_make_directories(arena, directory, &ignored)))
        return -1;
    if (spool) {
        environment_set(arena, &rank.environment, "FIRSTCALL_OUT", spool);
        environment_set(arena, &rank.environment, "FIRSTCALL_SPOOL", NULL);
    }
    handover_claim_host(arena, &rank.environment);
    handover_name_stderr(arena, &rank.environment, STDERR_FILENO);
    sampler_prepare(arena, &rank.environment);
    tools_prepare(arena, &rank);
    child_survive_failed_writes();
    Child child = {.pid_text = renumber_task(arena, &rank.environment)};
    if (child_start(arena, &rank, &child) != 0)
        return -1;
    FILE *file = begin_file(arena, own_place, &rank, &child);
    Sampler *sampler = file ? sampler_start(child.pid, file, &rank.environment) : NULL;
    Outcome outcome = child_wait(&child);
    sampler_finish(sampler);
    spool_limit_report(arena, courier.spool, file);
    launcher_file_finish(file, &outcome);
    if (spool)
        spool_empty(spool, directory, &ignored);
    else if (courier.spool)
        courier_end(arena, &courier, &ignored);
    return (int)outcome.wait_status;
}
