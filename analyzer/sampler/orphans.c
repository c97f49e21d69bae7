#include "sampler/orphans.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "recording/environment.h"
#include "recording/placement.h"
#include "sampler/proc.h"

void orphans_start(Orphans *orphans, const Strings *environment)
{
    const char *id = environment_get(environment, RUN_VARIABLE);
    snprintf(orphans->id, sizeof orphans->id, "%s", id ? id : "");
    orphans->rank = placement_of_environment(environment).rank;
    orphans->adopters[0] = getpid();
    for (size_t i = 1; i < COUNT_OF(orphans->adopters) && orphans->adopters[i - 1] > 1; i++) {
        char status[512];
        proc_read(status, sizeof status, "/proc/%d/status", orphans->adopters[i - 1]);
        orphans->adopters[i] = (pid_t)or_zero(proc_labelled(status, "\nPPid:"));
    }
}

bool orphans_may_be_child_of(const Orphans *orphans, int64_t parent_pid)
{
    for (size_t i = 0; i < COUNT_OF(orphans->adopters) && orphans->adopters[i]; i++)
        if (orphans->adopters[i] == parent_pid)
            return true;
    return false;
}

static Strings read_environment(Arena *arena, pid_t pid)
{
    Strings settings = {0};
    FILE *stream = fopen(arena_printf(arena, "/proc/%d/environ", pid), "re");
    char *setting = NULL;
    for (size_t room = 0; stream && getdelim(&setting, &room, '\0', stream) > 0;)
        *ARRAY_PUSH(arena, &settings) = arena_strdup(arena, setting);
    free(setting);
    if (stream)
        fclose(stream);
    return settings;
}

static bool is_launcher(pid_t pid)
{
    char exe[PATH_MAX], own[PATH_MAX];
    return proc_link(exe, sizeof exe, "/proc/%d/exe", pid) &&
           proc_link(own, sizeof own, "/proc/self/exe") && text_equal(exe, own);
}

/* The ranks of a run may each have a launcher, under one daemon of the scheduler. */
bool orphans_is_ours(const Orphans *orphans, pid_t pid)
{
    Arena scratch = {0};
    Strings environment = read_environment(&scratch, pid);
    bool is_ours =
        text_equal(environment_get(&environment, RUN_VARIABLE), orphans->id) &&
        (!known(orphans->rank) || placement_of_environment(&environment).rank == orphans->rank) &&
        !is_launcher(pid);
    arena_free(&scratch);
    return is_ours;
}
