#include "model/samples/losses.h"

#include "base/text.h"
#include "recording/samples.h"

#define NOTICEABLE_NS (100 * MILLISECOND)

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

/* The srun or mpirun that had a daemon start this rank, if no launcher was there to sample it. */
static const Node *starter_out_of_reach(const Node *rank)
{
    for (const Node *node = rank;
         known(rank->rank) && node && !(node->process && node->process->launcher);
         node = tree_above(node))
        if (node->adopted && node->parent->kind == KIND_LAUNCHER)
            return node->parent;
    return NULL;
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
    const Node *starter = starter_out_of_reach(tree->subject);
    if (any && starter)
        *ARRAY_PUSH(arena, notes) =
            arena_printf(arena,
                         "This rank has no samples, which would say what its own time went to. To "
                         "get them, put `firstcall run --` after %s and its options.",
                         text_equal(starter->name, "srun") ? "srun" : "mpirun");
    if (!any)
        *ARRAY_PUSH(arena, notes) =
            tree->launchers.count
                ? "There are no samples, which would say what the program's own time went to. Run "
                  "it again without --no-sample."
                : "There are no samples, which would say what the program's own time went to. "
                  "LD_PRELOAD alone takes none: put `firstcall run --` before the program.";
}

static bool is_outermost_runtime(const Node *node)
{
    for (const Node *above = tree_above(node); above; above = tree_above(above))
        if (above->kind == KIND_CONTAINER)
            return false;
    return true;
}

/* A process in a pid namespace may have been joined to the tree by time alone. */
static bool was_entered(const ProcessTree *tree, const Node *runtime)
{
    ARRAY_EACH (each, &tree->nodes) {
        const Node *node = *each;
        bool may_be_inside =
            node->adopted && node->seen_ns >= runtime->start_ns && node->seen_ns <= runtime->end_ns;
        if (node->file && (may_be_inside || tree_descends(node, runtime)))
            return true;
    }
    return false;
}

/* A runtime that was typed has the launcher's file, which gives the reason. */
void sampled_describe_containers(Arena *arena, const ProcessTree *tree, Strings *notes)
{
    ARRAY_EACH (each, &tree->nodes) {
        const Node *node = *each;
        if (node->kind != KIND_CONTAINER || node->earlier || node->adopted ||
            node->end_ns - node->start_ns < NOTICEABLE_NS || !is_outermost_runtime(node) ||
            was_entered(tree, node))
            continue;
        bool has_daemon =
            text_equal(node->name, "docker") || text_starts_with(node->name, "podman");
        *ARRAY_PUSH(arena, notes) = arena_printf(
            arena, "firstcall entered no container of %s. %s", node->name,
            has_daemon ? "A daemon starts those, so run firstcall inside the container."
                       : "What ran below it was sampled from outside, and its libraries, imports "
                         "and CUDA calls were not timed.");
        return;
    }
}
