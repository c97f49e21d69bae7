#include "model/run.h"

#include "base/text.h"

enum {
    UNREADABLE_FILES_NAMED = 5
};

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
    return order ? order : ORDER(a->start_ns, b->start_ns);
}

/* When `before` handed its pid on to `trace` by exec; UNKNOWN if they are mere namesakes. */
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

static void build_processes(Arena *arena, Trace **traces, size_t count, Run *run)
{
    Origin origin = {0};
    for (size_t i = 0; i < count; i++) {
        const Trace *trace = traces[i];
        origin.exec_ns = i ? handed_over_ns(traces[i - 1], trace) : UNKNOWN;
        if (!known(origin.exec_ns))
            origin.launcher = trace->mode == MODE_LAUNCHER ? trace : NULL;
        origin.is_last = i + 1 == count || !known(handed_over_ns(trace, traces[i + 1]));
        /* Neither is a program of its own, if the program's file follows. */
        if (!origin.is_last && (trace->mode == MODE_LAUNCHER || trace->restarted))
            continue;
        Process *process = process_build(arena, trace, &origin);
        process->catalog = run->source ? run->source->catalog : NULL;
        *ARRAY_PUSH(arena, &run->processes) = process;
    }
}

/* A launch that began after all the others had ended is a new run in an old directory. */
static void find_latest_run(Arena *arena, Trace **traces, size_t count, Run *run)
{
    const Trace *latest = NULL;
    for (size_t i = 0; i < count; i++)
        if (traces[i]->mode == MODE_LAUNCHER &&
            (!latest || traces[i]->real_time_ns > latest->real_time_ns))
            latest = traces[i];
    size_t earlier = 0;
    for (size_t i = 0; latest && i < count; i++) {
        const Trace *trace = traces[i];
        if (trace->mode != MODE_LAUNCHER || trace == latest)
            continue;
        if (trace->outcome &&
            trace->real_time_ns + (trace->outcome->end_ns - trace->start_ns) > latest->real_time_ns)
            return;
        earlier++;
    }
    if (!earlier || run->latest_start_ns)
        return;
    run->latest_start_ns = latest->real_time_ns;
    *ARRAY_PUSH(arena, &run->notes) =
        arena_printf(arena, "The directory also holds %s; this is the latest.",
                     text_counted(arena, (int64_t)earlier, "earlier run", "earlier runs"));
}

/* Shells and launchers are recorded too. The program of interest is the one that got furthest with
 * CUDA, and among those the slowest to start. */
static int64_t interest(const Run *run, const Process *process)
{
    if (process->trace->real_time_ns < run->latest_start_ns)
        return -1;
    return process->ending == ENDS_WITH_WORK ? 4
           : process->first_call.span        ? 3
           : known(process->rank)            ? 2
                                             : !process->trace->forked;
}

static int by_start(const void *left, const void *right)
{
    const Process *a = *(Process *const *)left, *b = *(Process *const *)right;
    return ORDER(a->trace->real_time_ns, b->trace->real_time_ns);
}

static void choose(Run *run, const Process *subject)
{
    ARRAY_SORT(&run->processes, by_start);
    size_t index = 0;
    while (run->processes.items[index] != subject)
        index++;
    run->subject = run->processes.items[index];
    memmove(run->processes.items + 1, run->processes.items, index * sizeof(Process *));
    run->processes.items[0] = run->subject;
}

bool run_from_traces(Arena *arena, Trace **traces, size_t count, Run *run, Error *error)
{
    if (!count)
        return FAIL(error, "%s holds no process", run->path);
    qsort(traces, count, sizeof(Trace *), by_pid_and_time);
    build_processes(arena, traces, count, run);
    find_latest_run(arena, traces, count, run);
    const Process *best = run->processes.items[0];
    ARRAY_EACH (each, &run->processes) {
        int order = ORDER(interest(run, *each), interest(run, best));
        if (order > 0 || (order == 0 && (*each)->startup.total_ns > best->startup.total_ns))
            best = *each;
    }
    choose(run, best);
    return true;
}

void run_note_skipped(Arena *arena, const Strings *problems, Strings *notes)
{
    for (size_t i = 0; i < problems->count && i < UNREADABLE_FILES_NAMED; i++)
        *ARRAY_PUSH(arena, notes) = arena_printf(arena, "Skipped: %s.", problems->items[i]);
    if (problems->count > UNREADABLE_FILES_NAMED)
        *ARRAY_PUSH(arena, notes) = arena_printf(arena, "In all, %s files could not be read.",
                                                 text_count(arena, (int64_t)problems->count));
}

bool run_read(Arena *arena, size_t first_file, size_t count, Run *run, Error *error)
{
    ARRAY(Trace *) traces = {0};
    Strings problems = {0};
    for (size_t file = first_file; file < first_file + count; file++) {
        Error problem;
        Trace *trace = source_decode(arena, run->source, file, &problem);
        if (trace)
            *ARRAY_PUSH(arena, &traces) = trace;
        else
            *ARRAY_PUSH(arena, &problems) = arena_strdup(arena, problem.message);
    }
    if (!traces.count && problems.count)
        return FAIL(error, "%s", problems.items[problems.count - 1]);
    run_note_skipped(arena, &problems, &run->notes);
    return run_from_traces(arena, traces.items, traces.count, run, error);
}

bool run_choose_pid(Run *run, int64_t pid, Error *error)
{
    const Process *last = NULL;
    ARRAY_EACH (process, &run->processes)
        if ((*process)->trace->pid == pid &&
            (!last || (*process)->trace->start_ns > last->trace->start_ns))
            last = *process;
    if (!last)
        return FAIL(error, "%s holds no process with pid %lld", run->path, (long long)pid);
    choose(run, last);
    return true;
}
