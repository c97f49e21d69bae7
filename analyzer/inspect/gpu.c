#include "inspect/gpu.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 10000,
    ANSWER_BYTES = 4096
};

static bool start_query(int output, pid_t *pid)
{
    char *const argv[] = {"nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    bool started = posix_spawnp(pid, argv[0], &actions, NULL, argv, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

/* Whether the answer came to its end. */
static bool read_answer(int input, char *answer, size_t room)
{
    struct pollfd waiting = {.fd = input, .events = POLLIN};
    for (size_t length = 0; length < room && poll(&waiting, 1, PATIENCE_MS) > 0;) {
        ssize_t got = read(input, answer + length, room - length);
        if (got <= 0)
            return got == 0;
        length += (size_t)got;
    }
    return false;
}

Targets gpu_find_local(Arena *arena)
{
    Targets gpus = {0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return gpus;
    pid_t pid;
    char answer[ANSWER_BYTES + 1] = "";
    bool started = start_query(ends[1], &pid);
    close(ends[1]);
    bool answered = started && read_answer(ends[0], answer, ANSWER_BYTES);
    close(ends[0]);
    if (started && !answered)
        kill(pid, SIGKILL);
    if (started) /* a process stuck in the driver cannot be waited for */
        waitpid(pid, NULL, answered ? 0 : WNOHANG);
    for (char *rest = answered ? answer : NULL; rest;) {
        const char *line = strsep(&rest, "\r\n");
        Target gpu;
        Error ignored;
        if (strchr(line, '.') && target_parse(line, &gpu, &ignored))
            targets_add(arena, &gpus, gpu);
    }
    return gpus;
}
