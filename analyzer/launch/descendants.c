#include "launch/descendants.h"

#include <dirent.h>
#include <signal.h>
#include <unistd.h>

#include "sample/proc.h"

/* Unlike /proc/PID/stat, this file escapes the name. */
static bool read_process(Arena *arena, pid_t pid, Descendant *process)
{
    char status[4096];
    if (!proc_read(status, sizeof status, "/proc/%d/status", pid))
        return false;
    const char *name = status + strlen("Name:\t");
    *process =
        (Descendant){pid, (pid_t)proc_labelled(status, "\nPPid:"),
                     arena_strndup(arena, name, strcspn(name, "\n")),
                     strstr(status, "\nState:\tZ") && proc_labelled(status, "\nThreads:") <= 1};
    return true;
}

Descendants descendants_list(Arena *arena)
{
    Descendants all = {0}, tree = {0};
    DIR *directory = opendir("/proc");
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        Descendant process;
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && read_process(arena, pid, &process))
            *ARRAY_PUSH(arena, &all) = process;
    }
    if (directory)
        closedir(directory);
    *ARRAY_PUSH(arena, &tree) = (Descendant){.pid = getpid()};
    for (size_t i = 0; i < tree.count; i++) {
        ARRAY_EACH (process, &all) {
            if (process->parent != tree.items[i].pid)
                continue;
            *ARRAY_PUSH(arena, &tree) = *process;
            process->parent = 0;
        }
    }
    return (Descendants){tree.items + 1, tree.count - 1, tree.count - 1};
}

size_t descendants_signal(int signal, pid_t spared)
{
    Arena scratch = {0};
    Descendants processes = descendants_list(&scratch);
    size_t signalled = 0;
    ARRAY_EACH (process, &processes)
        signalled += process->pid != spared && kill(process->pid, signal) == 0;
    arena_free(&scratch);
    return signalled;
}
