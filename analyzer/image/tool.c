#include "image/tool.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"

enum {
    OUTPUT_BYTES = 512
};

const char *tool_find(Arena *arena, const char *name)
{
    const char *search_path = getenv("PATH");
    for (char *rest = search_path ? arena_strdup(arena, search_path) : NULL; rest;) {
        const char *path = path_join(arena, strsep(&rest, ":"), name);
        if (*path == '/' && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static bool succeeds(const char *const *words, FILE *output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDERR_FILENO);
    pid_t pid;
    int status = 0;
    bool started = posix_spawnp(&pid, words[0], &actions, NULL, (char *const *)words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started && waitpid(pid, &status, 0) == pid && status == 0;
}

const char *tool_run(Arena *arena, const char *const *words, Error *error)
{
    FILE *output = tmpfile();
    char *text = arena_alloc(arena, OUTPUT_BYTES + 1, 1);
    bool done = output && succeeds(words, output);
    if (output && fseek(output, 0, SEEK_SET) == 0 && fread(text, 1, OUTPUT_BYTES, output))
        text += strspn(text, "\n");
    if (output)
        fclose(output);
    text[strcspn(text, "\n")] = '\0';
    if (!done)
        error_set(error, "%s failed%s%s", words[0], *text ? ": " : "", text);
    return done ? text : NULL;
}
