/* Says in words what a recording lacks, and where a process that did not finish was last seen. */
#include <sys/wait.h>

#include "base/text.h"
#include "model/process/build.h"

enum {
    INNER_SPANS_NAMED = 3 /* and the outermost */
};

__attribute__((format(printf, 3, 4))) static void note(Arena *arena, Strings *notes,
                                                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *ARRAY_PUSH(arena, notes) = arena_vprintf(arena, format, arguments);
    va_end(arguments);
}

static const char *where_stopped(Arena *arena, const Process *process)
{
    const Span *open = NULL, *last = NULL;
    ARRAY_EACH (span, &process->trace->spans) {
        /* Another thread may sleep for reasons of its own. */
        bool is_idle = (*span)->thread && span_is(*span, ROLE_SLEEP);
        open = (*span)->open && !is_idle ? *span : open;
        last = !last || (*span)->end_ns >= last->end_ns ? *span : last;
    }
    if (!open && last && last->end_ns > process->trace->main_ns)
        return arena_printf(arena, "after %s", process_span_name(arena, process, last));
    if (!open)
        return known(process->trace->main_ns) || process->trace->forked ? "in main"
                                                                        : "in the dynamic loader";
    open = python_surely_open(&process->python, open);
    /* The shim does not see an unwatched dlopen return if it loads nothing. */
    const char *where = open->flags & SPAN_UNWATCHED && !open->library ? "in or after" : "in";
    for (size_t depth = 0; open; open = open->parent, depth++)
        if (depth < INNER_SPANS_NAMED || !open->parent)
            where = arena_printf(arena, "%s%s%s", where, depth ? ", within " : " ",
                                 process_span_name(arena, process, open));
    return where;
}

static const char *how_it_ended(Arena *arena, const Process *process)
{
    if (process->trace->damage)
        return process->trace->damage;
    if (!process->outcome && process_fact(process, "bypasses_libc"))
        return "The program makes its own system calls, as Go's do, so its exit could not be seen";
    if (!process->outcome)
        return "The process was killed, or is still running";
    return arena_printf(arena, "The process %s",
                        text_wait_status(arena, (int)process->outcome->wait_status));
}

static void note_origin(Arena *arena, Process *process)
{
    const Trace *trace = process->trace;
    if (trace->mode == MODE_PRELOAD && !trace->forked) {
        const char *reason = process_fact(process, "preload_reason");
        note(
            arena, &process->method_notes,
            "Recorded in preload mode%s%s: search, mapping and relocation are one lump, and failed "
            "probes and lazy bindings are not counted.%s",
            reason ? ", because " : "", reason ? reason : "",
            reason ? "" : " 'firstcall run' splits them by library.");
    }
    if (!process->origin_estimated)
        return;
    if (known(trace->loader_ns))
        note(arena, &process->method_notes,
             "The process was about %s old when the dynamic loader began. That time (exec) went to "
             "reading the program's file, or to what the process ran before this program.",
             text_duration(arena, trace->start_ns - trace->loader_ns - process->origin_ns));
    else if (trace->had_children)
        note(arena, &process->method_notes,
             "The process ran something else before this program, so the time before the shim "
             "started (exec) is its CPU time so far, which may be too high or too low.%s",
             known(trace->age_ns) ? arena_printf(arena, " It was then about %s old.",
                                                 text_duration(arena, trace->age_ns))
                                  : "");
    else if (trace->mode == MODE_PRELOAD)
        note(arena, &process->method_notes,
             "The time before the shim started is estimated from the process's CPU "
             "time and its age, which counts from fork in steps of 10 ms.");
}

static void note_unrecorded_children(Arena *arena, Process *process)
{
    const Trace *trace = process->trace;
    const char *name = known(trace->exec_ns) ? pairs_get(&trace->facts, "exec_drops_shim") : NULL;
    int64_t count = name != NULL, longest_ns = name ? INT64_MAX : -1;
    for (size_t i = 0; i < trace->spans.count; i++) {
        const Span *span = trace->spans.items[i];
        if (!(span->flags & SPAN_DROPS_SHIM) || !span->entry ||
            text_equal(span->entry->name, "pclose"))
            continue;
        const Span *wait = i + 1 < trace->spans.count ? trace->spans.items[i + 1] : span;
        int64_t ns = span_is(wait, ROLE_WAIT) ? wait->net_ns : 0;
        count++;
        if (ns > longest_ns) {
            longest_ns = ns;
            name = *span->text ? span->text : "sh";
        }
    }
    if (count)
        note(arena, &process->notes,
             "%s%s went unrecorded: this process started %s without the shim in LD_PRELOAD, or "
             "without FIRSTCALL_OUT. A script must add to the variable, as in "
             "LD_PRELOAD=libother.so:$LD_PRELOAD.",
             text_basename(name),
             count > 1
                 ? arena_printf(arena, " and %s",
                                text_counted(arena, count - 1, "other child", "other children"))
                 : "",
             count > 1 ? "them" : "it");
}

static void note_missing_shim(Arena *arena, Process *process)
{
    const char *spool = pairs_get(&process->trace->variables, "FIRSTCALL_SPOOL");
    if (spool && !process->outcome)
        note(
            arena, &process->notes,
            "The run was killed or is still going, so its files are still in the spool, %s, on %s. "
            "There, 'firstcall report' reads that directory.",
            spool, process->host);
    else if (pairs_get(&process->trace->variables, "FIRSTCALL_MIN_MS"))
        note(arena, &process->notes,
             "The program left no file, perhaps since it started quicker than FIRSTCALL_MIN_MS. "
             "Only the whole run was timed.");
    else
        note(arena, &process->notes,
             "The shim did not run in this program, so only the whole run was timed.");
}

static void note_failed_cuda(Arena *arena, Process *process)
{
    const FirstCall *call = &process->first_call;
    if (call->span && !call->last->open && call->last->status && process->ending != ENDS_WITH_WORK)
        note(arena, &process->notes,
             "%s failed with error %lld, so this is not a full CUDA start-up.",
             call->last->entry->name, (long long)call->last->status);
    ARRAY_EACH (span, &process->trace->spans) {
        if ((*span)->kind == SPAN_SEARCH && (*span)->status == SEARCH_FAILED && !process->driver &&
            text_equal((*span)->text, "libcuda.so.1")) {
            note(arena, &process->notes,
                 "The CUDA driver, libcuda.so.1, was not found on this host.");
            return;
        }
    }
}

void build_notes(Arena *arena, Process *process, const Origin *origin)
{
    const Trace *trace = process->trace;
    if (trace->mode != MODE_LAUNCHER && !process->complete) {
        process->stopped = where_stopped(arena, process);
        note(arena, &process->notes,
             "%s. It was last seen %s, %s after it started; counts may be older still.",
             how_it_ended(arena, process), process->stopped,
             text_duration(arena, trace->last_ns - process->origin_ns));
    }
    note_origin(arena, process);
    note_unrecorded_children(arena, process);
    note_failed_cuda(arena, process);
    if (process->eager.hidden_ns)
        note(arena, &process->method_notes,
             "Eager loading does part of its work inside context creation. That part, about %s, is "
             "an estimate: 'firstcall compare' measures it against a run without.",
             text_duration(arena, process->eager.hidden_ns));
    if (process_fact(process, "python_library") && !process->python.version)
        note(arena, &process->notes,
             "The program has a Python interpreter, but was not seen to start it. "
             "Imports are timed only if it lets Python install its signal handlers.");
    ARRAY_EACH (warning, &trace->warnings)
        note(arena, &process->notes, "%s", *warning);
    if (origin->launcher == trace && !trace->warnings.count)
        note_missing_shim(arena, process);
}
