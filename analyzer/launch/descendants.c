#include "launch/descendants.h"

#include <signal.h>
#include <unistd.h>

#include "sampler/proc.h"

enum {
    STATUS_BYTES = 16 * 1024 /* the list of groups comes before NSpid */
};

/* Under `unshare --pid`, /proc may belong to an outer namespace. NSpid lists a process's pid in
 * each namespace from that one inwards. This returns the index of the launcher's namespace in that
 * list. */
static int namespace_depth(void)
{
    char status[STATUS_BYTES];
    const char *line =
        proc_read(status, sizeof status, "/proc/self/status") ? strstr(status, "\nNSpid:") : NULL;
    int depth = -1;
    for (line = line ? line + 1 : ""; *line && *line != '\n'; line++)
        depth += *line == '\t';
    return depth;
}

/* Reads /proc/PID/status, which unlike /proc/PID/stat has the pid in each namespace. */
static bool read_process(Arena *arena, const char *entry, int depth, Descendant *process)
{
    char status[STATUS_BYTES];
    if (!proc_read(status, sizeof status, "/proc/%s/status", entry))
        return false;
    const char *name = status + strlen("Name:\t");
    pid_t number = (pid_t)proc_labelled(status, "\nPid:");
    *process = (Descendant){.pid = number,
                            .entry = number,
                            .parent_entry = (pid_t)proc_labelled(status, "\nPPid:"),
                            .name = arena_strndup(arena, name, strcspn(name, "\n")),
                            .has_ended = strstr(status, "\nState:\tZ") &&
                                         proc_labelled(status, "\nThreads:") <= 1};
    char *numbers = depth > 0 ? strstr(status, "\nNSpid:") : NULL;
    numbers = numbers ? numbers + strlen("\nNSpid:") : NULL;
    for (int i = 0; depth > 0 && i <= depth; i++)
        process->pid = numbers ? (pid_t)strtol(numbers, &numbers, 10) : 0;
    return process->pid > 0;
}

Descendants descendants_list(Arena *arena)
{
    Descendants all = {0}, tree = {0};
    int depth = namespace_depth();
    if (!read_process(arena, "self", depth, ARRAY_PUSH(arena, &tree)))
        return all;
    Strings entries = proc_processes(arena);
    ARRAY_EACH (entry, &entries) {
        Descendant process;
        if (read_process(arena, *entry, depth, &process))
            *ARRAY_PUSH(arena, &all) = process;
    }
    for (size_t i = 0; i < tree.count; i++) {
        ARRAY_EACH (process, &all) {
            if (process->parent_entry != tree.items[i].entry)
                continue;
            *ARRAY_PUSH(arena, &tree) = *process;
            process->parent_entry = 0;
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
