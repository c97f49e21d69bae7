#include "model/wait/end.h"

#include "base/text.h"

int64_t end_leaving_ns(const Node *subject)
{
    const Process *process = subject->process;
    int64_t ns = known(process->python.finished_ns) ? process->python.finished_ns
                 : known(process->trace->exit_ns)   ? process->trace->exit_ns
                                                    : subject->end_ns;
    return larger(smaller(ns, subject->end_ns), subject->start_ns);
}

/* The end of Process.startup: the first GPU work, or else the first CUDA call, or else main. */
static WindowEnd at_gpu_work(const Process *process)
{
    static const EndKind kinds[] = {[ENDS_WITH_WORK] = END_GPU_WORK,
                                    [ENDS_WITH_FIRST_CALL] = END_FIRST_CALL,
                                    [ENDS_AT_MAIN] = END_MAIN,
                                    [ENDS_UNFINISHED] = END_UNFINISHED,
                                    [ENDS_UNSEEN] = END_UNSEEN};
    return (WindowEnd){kinds[process->ending], process->startup_end_ns};
}

static WindowEnd at_main(const Process *process)
{
    const Trace *trace = process->trace;
    if (trace->mode == MODE_LAUNCHER)
        return at_gpu_work(process);
    int64_t main_ns = trace->forked ? trace->start_ns : trace->main_ns;
    return (WindowEnd){known(main_ns) ? END_MAIN : END_UNFINISHED, main_ns};
}

static int64_t last_set_up_ns(const RunCourse *course)
{
    int64_t ns = course->subject->process->startup_end_ns;
    Moments later = moments_between(course->moments, ns, course->leaving_ns);
    ARRAY_EACH (moment, &later)
        if (phase_is(moment->phase, TRAIT_SET_UP) ||
            (span_is(moment->span, ROLE_LAUNCH) && moment->span->amount == 1))
            ns = moment->end_ns;
    return ns;
}

/* Whether the wait ends when the subject begins to exit. Exiting, and above all releasing a GPU, is
 * no part of a start, and nor is a second run of the same command. But if a script goes on to other
 * programs, those may be what the user is waiting for. */
static bool ends_with_subject(const RunCourse *course)
{
    const Node *subject = course->subject;
    if (!subject->process->complete)
        return false;
    Moments after = moments_between(course->moments, subject->end_ns, INT64_MAX);
    ARRAY_EACH (moment, &after)
        if (moment->node->start_ns >= subject->end_ns && moment->node->purpose == PURPOSE_PROGRAM)
            return text_equal(moment->node->command, subject->command);
    return subject->process->first_call.span || !after.count;
}

/* The end of a run that --patience stopped. That option declares that the start ends with the last
 * set-up work. An interpreter with no GPU work counts as unfinished, since its own code leaves no
 * spans and may still have been starting. */
static WindowEnd at_silence(const Wait *wait, const Node *subject)
{
    bool is_unproven = subject->is_interpreter && subject->process->ending != ENDS_WITH_WORK;
    return process_is_stuck(subject->process) || is_unproven
               ? (WindowEnd){END_UNFINISHED, wait->stopped_ns}
               : (WindowEnd){END_SET_UP, wait->set_up_end_ns};
}

static WindowEnd by_default(Wait *wait, const RunCourse *course, WindowEnd at_exit)
{
    const Process *process = wait->subject;
    if (process_is_stuck(process) && !known(wait->stopped_ns) && !wait->steady.sign)
        return (WindowEnd){END_UNFINISHED, tree_last(course->subject)->end_ns};
    if (wait->steady.sign)
        return (WindowEnd){END_STEADY, wait->steady.start_ns};
    if (known(wait->stopped_ns))
        return at_silence(wait, course->subject);
    /* A rank's wait is its own, whatever the rest of its job goes on to do. */
    if (known(process->rank) && !course->subject->after)
        return (WindowEnd){at_exit.kind, course->leaving_ns};
    return ends_with_subject(course) ? (WindowEnd){END_EXIT, course->leaving_ns} : at_exit;
}

static WindowEnd if_seen(Arena *arena, Wait *wait, WindowEnd end, WindowEnd at_exit)
{
    if (known(end.ns))
        return end;
    *ARRAY_PUSH(arena, &wait->notes) = arena_printf(
        arena, "What --until %s waits for was never seen%s, so the wait is the whole run.",
        wait->window.text,
        end.kind == END_FUNCTION && !sampled_any(wait->sampled) ? " (there are no samples)" : "");
    return at_exit;
}

static WindowEnd choose(Arena *arena, Wait *wait, const RunCourse *course)
{
    const Node *last = tree_last(course->subject);
    const Window *window = &wait->window;
    WindowEnd at_exit = {last->end_seen ? END_EXIT : END_UNFINISHED, wait->run_end_ns}, end;
    switch (window->until) {
    case UNTIL_GPU_WORK:
    case UNTIL_MAIN:
        end = window->until == UNTIL_MAIN ? at_main(wait->subject) : at_gpu_work(wait->subject);
        return end.kind == END_UNFINISHED ? (WindowEnd){END_UNFINISHED, last->end_ns} : end;
    case UNTIL_EXIT:
        return at_exit;
    case UNTIL_TIME:
        return window->number < wait->run_end_ns - wait->start_ns
                   ? (WindowEnd){END_TIME, wait->start_ns + window->number}
                   : at_exit;
    case UNTIL_FUNCTION:
        end = (WindowEnd){END_FUNCTION,
                          sampled_first_in(wait->sampled, course->subject, window->target)};
        return if_seen(arena, wait, end, at_exit);
    case UNTIL_OUTPUT:
    case UNTIL_PORT:
    case UNTIL_FILE:
        end = (WindowEnd){END_SIGHTED, tree_launcher_time(course->subject, WINDOW_FACT_SIGHTED)};
        return if_seen(arena, wait, end, at_exit);
    default:
        wait->steady = steady_find(course);
        return by_default(wait, course, at_exit);
    }
}

void end_find(Arena *arena, Wait *wait, const RunCourse *course)
{
    wait->set_up_end_ns = last_set_up_ns(course);
    wait->end = choose(arena, wait, course);
}
