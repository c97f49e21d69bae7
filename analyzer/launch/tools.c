#include "launch/tools.h"

#include <handover.h> /* the shim's */
#include <limits.h>
#include <stdio.h>

#include "base/text.h"
#include "launch/container.h"
#include "launch/open_mpi.h"
#include "recording/environment.h"

typedef void Preparation(Arena *arena, const char *real_path, Invocation *program);

static const struct {
    const char *name;
    Preparation *prepare;
} tools[] = {
    {"mpirun", open_mpi_reach_hosts},    {"mpiexec", open_mpi_reach_hosts},
    {"orterun", open_mpi_reach_hosts},   {"prterun", open_mpi_reach_hosts},
    {"apptainer", container_enter},      {"singularity", container_enter},
    {"ch-run", container_stay_out},      {"enroot-switchroot", container_stay_out},
    {"shifter", container_stay_out},     {"podman", container_behind_daemon},
    {"docker", container_behind_daemon},
};

static const char *names_except(Arena *arena, Preparation *done)
{
    Strings names = {0};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (tools[i].prepare != done)
            *ARRAY_PUSH(arena, &names) = tools[i].name;
    return text_join(arena, &names, ",");
}

const char *tools_names(Arena *arena)
{
    return names_except(arena, NULL);
}

static bool is_script(const char *path)
{
    FILE *file = fopen(path, "re");
    bool is_script = file && fgetc(file) == '#';
    if (file)
        fclose(file);
    return is_script;
}

void tools_prepare(Arena *arena, Invocation *program)
{
    char real[PATH_MAX];
    if (!realpath(program->path, real))
        return;
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        if (!text_equal(tools[i].name, text_basename(real)) &&
            !text_equal(tools[i].name, text_basename(program->arguments.items[0])))
            continue;
        /* A site's wrapper goes on to the real tool, which the shim will hand over. */
        if (is_script(real))
            return;
        environment_set(arena, &program->environment, HANDOVER_TOOLS,
                        names_except(arena, tools[i].prepare));
        tools[i].prepare(arena, real, program);
        return;
    }
}

bool tools_needs_no_quotes(const char *text)
{
    return !text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                              "0123456789_-+=.,:/@%")];
}
