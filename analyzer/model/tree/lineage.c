#include "model/tree/lineage.h"

#include "base/text.h"

static const char *host_of(const Trace *trace)
{
    const char *host = pairs_get(&trace->facts, "host");
    return host ? host : "";
}

static int by_pid(const Trace *a, const Trace *b)
{
    return a->pid != b->pid ? ORDER(a->pid, b->pid) : strcmp(host_of(a), host_of(b));
}

static int by_pid_and_time(const void *left, const void *right)
{
    const Trace *a = *(Trace *const *)left, *b = *(Trace *const *)right;
    int order = by_pid(a, b);
    order = order ? order : ORDER(a->start_ns, b->start_ns);
    return order ? order : ORDER(b->mode == MODE_LAUNCHER, a->mode == MODE_LAUNCHER);
}

/* When `before` handed its pid on to `trace` by exec; UNKNOWN if it did not, as when a pid is
 * reused. */
static int64_t handed_over_ns(const Trace *before, const Trace *trace)
{
    if (by_pid(before, trace) != 0 || trace->forked || trace->mode == MODE_LAUNCHER)
        return UNKNOWN;
    int64_t exec_ns = before->mode == MODE_LAUNCHER ? before->start_ns : before->exec_ns;
    bool ended_first = before->outcome && before->outcome->end_ns < trace->start_ns;
    bool born_later = known(trace->age_ns) && known(exec_ns) &&
                      trace->start_ns - trace->age_ns > exec_ns + SECOND;
    return ended_first || born_later || exec_ns > trace->start_ns ? UNKNOWN : exec_ns;
}

bool lineage_follows(const Process *before, const Process *after)
{
    return known(before->trace->exec_ns) && before->trace->pid == after->trace->pid &&
           !after->trace->forked && after->origin_ns >= before->trace->exec_ns &&
           (!after->origin_estimated || after->origin_ns - before->trace->exec_ns < SECOND) &&
           before->launcher == after->launcher;
}

static Processes build(Arena *arena, const Source *source, Trace **traces, size_t count, bool skim)
{
    Processes processes = {0};
    Origin origin = {.skim = skim};
    if (count > 1)
        qsort(traces, count, sizeof(Trace *), by_pid_and_time);
    for (size_t i = 0; i < count; i++) {
        const Trace *trace = traces[i];
        origin.exec_ns = i ? handed_over_ns(traces[i - 1], trace) : UNKNOWN;
        if (!known(origin.exec_ns))
            origin.launcher = trace->mode == MODE_LAUNCHER ? trace : NULL;
        origin.is_last = i + 1 == count || !known(handed_over_ns(trace, traces[i + 1]));
        /* A launcher's file, or that of a program that the shim restarted, is no program of its own
         * if the real program's file follows. */
        if (!origin.is_last && (trace->mode == MODE_LAUNCHER || trace->restarted))
            continue;
        Process *process = process_build(arena, trace, &origin);
        process->catalog = source ? source->catalog : NULL;
        *ARRAY_PUSH(arena, &processes) = process;
    }
    return processes;
}

Processes lineage_build(Arena *arena, const Source *source, Trace **traces, size_t count)
{
    return build(arena, source, traces, count, false);
}

static Processes read_pid(Arena *arena, const Source *source, size_t first_file, Strings *problems,
                          bool skim)
{
    ARRAY(Trace *) traces = {0};
    size_t end = first_file + source_files_of_pid(source, first_file);
    for (size_t file = first_file; file < end; file++) {
        Error problem;
        Trace *trace = source_decode(arena, source, file, &problem);
        if (trace)
            *ARRAY_PUSH(arena, &traces) = trace;
        else
            *ARRAY_PUSH(arena, problems) = arena_strdup(arena, problem.message);
    }
    return build(arena, source, traces.items, traces.count, skim);
}

Processes lineage_read(Arena *arena, const Source *source, size_t first_file, Strings *problems)
{
    return read_pid(arena, source, first_file, problems, false);
}

Process *lineage_read_one(Arena *arena, const Source *source, size_t first_file, const char *file)
{
    Strings problems = {0};
    Processes processes = lineage_read(arena, source, first_file, &problems);
    ARRAY_EACH (process, &processes)
        if ((*process)->trace->file == file)
            return *process;
    return NULL;
}

Processes lineage_skim(Arena *arena, const Source *source, size_t first_file, Strings *problems)
{
    return read_pid(arena, source, first_file, problems, true);
}
