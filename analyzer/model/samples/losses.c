#include "model/samples/losses.h"

#include "recording/samples.h"

enum {
    /* The highest values at which a plain user may sample a child. */
    MOST_PARANOID = 2,
    MOST_PTRACE_SCOPE = 1
};

static const char *why_no_perf(Arena *arena, const Samples *samples)
{
    if (samples->paranoid > MOST_PARANOID)
        return arena_printf(arena, "kernel.perf_event_paranoid is %d; 2 would allow it.",
                            (int)samples->paranoid);
    return known(samples->paranoid)
               ? "kernel.perf_event_paranoid allows it, so the cause is a container that does not "
                 "allow perf_event_open, or a program that is setuid or not dumpable."
               : "This kernel has no perf events (CONFIG_PERF_EVENTS).";
}

static const char *why_no_access(Arena *arena, const Samples *samples)
{
    if (samples->ptrace_scope > MOST_PTRACE_SCOPE)
        return arena_printf(arena, "kernel.yama.ptrace_scope is %d; 1 would allow it.",
                            (int)samples->ptrace_scope);
    return "kernel.yama.ptrace_scope allows it, so the cause is a container without SYS_PTRACE, or "
           "a program that is setuid or not dumpable.";
}

static void describe(Arena *arena, const Samples *samples, unsigned missing, Strings *notes)
{
    static const struct {
        Missing what;
        const char *loss, *(*why)(Arena *, const Samples *);
    } losses[] = {
        {MISSING_PERF,
         "perf was refused, so time in native code has no function, and page faults no file.",
         why_no_perf},
        {MISSING_PERF_MEMORY,
         "Some threads were sampled without perf, for want of memory that may be locked. A higher "
         "ulimit -l or kernel.perf_event_mlock_kb would give their functions.",
         NULL},
        {MISSING_SYSCALL,
         "/proc/PID/syscall was refused, so blocked time has no file, peer or native caller.",
         why_no_access},
        {MISSING_MEMORY,
         "Reading the program's memory was refused, so there are no Python frames, and blocked "
         "time has no caller.",
         why_no_access},
        {MISSING_SCHEDSTAT,
         "This kernel has no /proc/PID/schedstat (CONFIG_SCHED_INFO), so waiting for a CPU counts "
         "as computing.",
         NULL},
        {MISSING_CHILDREN,
         "/proc/loadavg does not give the latest pid here, so only the command's first thread was "
         "sampled.",
         NULL},
        {MISSING_PYTHON, "Python's frames were not read: the sampler knows CPython 3.8 and later.",
         NULL},
        {MISSING_THREADS, "The command had too many processes or threads to sample them all.",
         NULL},
        {MISSING_REST, "Sampling stopped at its limit of 4 MB.", NULL},
        {MISSING_NAMESPACE,
         "There are no samples: firstcall ran in a pid namespace, and /proc there belongs to "
         "another. Mount its own, as unshare --mount-proc does.",
         NULL},
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        if (missing & losses[i].what)
            *ARRAY_PUSH(arena, notes) = losses[i].why ? arena_printf(arena, "%s %s", losses[i].loss,
                                                                     losses[i].why(arena, samples))
                                                      : losses[i].loss;
}

void sampled_describe_losses(Arena *arena, const ProcessTree *tree, Strings *notes)
{
    unsigned told = 0;
    bool any = false;
    ARRAY_EACH (launcher, &tree->launchers) {
        const Samples *samples = (*launcher)->samples;
        if (samples)
            describe(arena, samples, samples->missing & ~told, notes);
        told |= samples ? samples->missing : 0;
        any |= samples != NULL;
    }
    if (!any)
        *ARRAY_PUSH(arena, notes) =
            tree->launchers.count
                ? "There are no samples, which would say what the program's own time went to. Run "
                  "it again without --no-sample."
                : "There are no samples, which would say what the program's own time went to. "
                  "LD_PRELOAD alone takes none: put `firstcall run --` before the program.";
}
