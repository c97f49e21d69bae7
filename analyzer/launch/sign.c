#include "launch/sign.h"

#include <pwd.h>

#include "base/clock.h"
#include "launch/port.h"

/* No shell expands a tilde after "file:". */
static const char *expand_tilde(Arena *arena, const char *path, Error *error)
{
    if (*path != '~')
        return path;
    const char *user = arena_strndup(arena, path + 1, strcspn(path + 1, "/"));
    const char *home = *user ? NULL : getenv("HOME");
    if (!home) {
        const struct passwd *entry = *user ? getpwnam(user) : getpwuid(getuid());
        home = entry ? entry->pw_dir : NULL;
    }
    if (home)
        return arena_printf(arena, "%s%s", home, path + 1 + strlen(user));
    error_set(error, "--until file: cannot find the home directory of ~%s", user);
    return NULL;
}

bool sign_prepare(Sign *sign, const Window *window, const int **streams, Error *error)
{
    static const int own[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    *sign = (Sign){.window = window};
    if (window->until == UNTIL_FILE) {
        sign->path = expand_tilde(&sign->arena, window->target, error);
        if (sign->path && stat(sign->path, &sign->file_before) != 0)
            sign->file_before = (struct stat){0};
        return sign->path != NULL;
    }
    if (window->until == UNTIL_PORT)
        return port_can_be_watched() ||
               FAIL(error, "--until port: needs the kernel's list of sockets (sock_diag), which "
                           "cannot be read here; use --until output: or file:");
    if (window->until != UNTIL_OUTPUT)
        return true;
    if (!output_watch(&sign->output, window->target, *streams ? *streams : own, error))
        return false;
    *streams = sign->output.streams;
    return true;
}

/* A file that an earlier run left counts once it has been written again. */
static bool file_has_appeared(const Sign *sign)
{
    struct stat now;
    const struct stat *before = &sign->file_before;
    return stat(sign->path, &now) == 0 &&
           (now.st_ino != before->st_ino || now.st_ctim.tv_sec != before->st_ctim.tv_sec ||
            now.st_ctim.tv_nsec != before->st_ctim.tv_nsec);
}

int64_t sign_look(Sign *sign)
{
    const Window *window = sign->window;
    if (window->until == UNTIL_OUTPUT)
        return output_sighted_ns(&sign->output);
    bool seen = (window->until == UNTIL_FILE && file_has_appeared(sign)) ||
                (window->until == UNTIL_PORT &&
                 port_is_listened_on(&sign->arena, window->number, &sign->foreign_sockets));
    return seen ? clock_now_ns() : UNKNOWN;
}

void sign_free(Sign *sign)
{
    output_free(&sign->output);
    arena_free(&sign->arena);
}
