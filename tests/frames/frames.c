/* frames COUNT PYTHON ARGUMENT...: runs Python, waits for a line from it, and then reads its main
 * thread's frames COUNT times. Prints a line for each read: the functions, outermost first, or
 * "dropped". */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sampler/python.h"

static pid_t start(char **command)
{
    int ends[2];
    char byte;
    pid_t pid = pipe(ends) ? -1 : fork();
    if (pid == 0) {
        dup2(ends[1], STDOUT_FILENO);
        execv(command[0], command);
        _exit(127);
    }
    if (pid < 0 || close(ends[1]) || read(ends[0], &byte, 1) != 1)
        exit(1);
    return pid;
}

int main(int count, char **arguments)
{
    static Memory memory;
    static Frames frames;
    static Arena arena;
    static Python python;
    char exe[PATH_MAX];
    if (count < 3)
        return 2;
    pid_t pid = start(arguments + 2);
    Code code = {.arena = &arena};
    AddressSpace space = {.pid = pid, .code = &code};
    elf_version(EV_CURRENT);
    space_refresh(&space);
    memory_begin(&memory, pid);
    bool found = proc_link(exe, sizeof exe, "/proc/%d/exe", pid) &&
                 interpreter_find(&space, &memory, exe, &python.runtime) && python.runtime.minor;
    uint64_t state = 0;
    for (long left = strtol(arguments[1], NULL, 10); found && left > 0; left--) {
        memory_begin(&memory, pid);
        if (!python_frames(&python, &code, &memory, pid, &state, &frames))
            fputs("dropped", stdout);
        while (frames.count--)
            printf("%s ", frames.items[frames.count].place->named.function);
        putchar('\n');
    }
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
    return !found;
}
