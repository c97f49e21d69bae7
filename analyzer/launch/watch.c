#include "launch/watch.h"

#include <window.h> /* the shim's */

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "load/load.h"

/* How long a recording must stay quiet. */
#define USUAL_PATIENCE_NS (2 * SECOND)
#define AFTER_CUDA_PATIENCE_NS (5 * SECOND)
#define MORE_TO_COME_PATIENCE_NS (30 * SECOND)

enum {
    /* The launcher tells when a static program reached main only once it has ended. */
    STATIC_TIMES_USUAL = 4,
    STATIC_MARGIN_NS = 100 * MILLISECOND
};

static size_t count_arrived(const Run *run, const Goal *goal)
{
    size_t count = 0;
    if (run->job) {
        ARRAY_EACH (rank, &run->job->ranks)
            count +=
                text_equal(rank->summary->exe, goal->exe) && rank->summary->ending <= goal->ending;
        return count;
    }
    ARRAY_EACH (process, &run->processes)
        count += text_equal((*process)->exe, goal->exe) && (*process)->ending <= goal->ending &&
                 (*process)->trace->forked == run->subject->trace->forked;
    return count;
}

Goal watch_learn_goal(Arena *arena, const Run *run)
{
    const Process *subject = run->subject;
    Goal goal = {arena_strdup(arena, subject->exe), subject->ending, 0, subject->startup.total_ns};
    goal.processes = count_arrived(run, &goal);
    return goal;
}

/* New programs, libraries, imports and entry points. A loop that repeats the same ones adds
 * nothing. */
static size_t progress_of(Arena *arena, const Run *run)
{
    Map seen = {0};
    ARRAY_EACH (each, &run->processes) {
        const Process *process = *each;
        const char *name = arena_printf(arena, "%s %lld", process->exe, (long long)process->rank);
        map_at(arena, &seen, arena_printf(arena, "%s %d", name, process->ending));
        ARRAY_EACH (library, &process->libraries)
            map_at(arena, &seen, arena_printf(arena, "%s %s", name, library->path));
        ARRAY_EACH (import, &process->python.imports)
            map_at(arena, &seen, arena_printf(arena, "%s %s", name, import->module));
        ARRAY_EACH (entry, &process->trace->entries)
            map_at(arena, &seen, arena_printf(arena, "%s %s", name, (*entry)->name));
    }
    size_t progress = seen.count;
    if (run->job)
        ARRAY_EACH (rank, &run->job->ranks)
            progress += 1 + ENDS_UNSEEN - rank->summary->ending;
    return progress;
}

/* A rank may be late, or may be one that never uses a GPU. */
static int64_t patience_with_job(const Job *job)
{
    if (job->finished_count < job->ranks.count || job->stuck_count || job->missing.count)
        return MORE_TO_COME_PATIENCE_NS;
    return 0;
}

static bool all_ranks_work(const Job *job)
{
    ARRAY_EACH (rank, &job->ranks)
        if (rank->summary->ending != ENDS_WITH_WORK)
            return false;
    return known(job->size) && !job->missing.count;
}

static bool is_inside_call(const Process *process)
{
    ARRAY_EACH (span, &process->trace->spans)
        if ((*span)->open && !((*span)->flags & SPAN_UNWATCHED && !(*span)->library))
            return true;
    return false;
}

static bool links_cuda(Arena *arena, const Process *process)
{
    ElfFacts facts;
    Error ignored;
    return process->driver || process_find_library(process, "libcudart.") ||
           (facts_read(arena, process->exe, &facts, &ignored) &&
            facts.cuda_runtime != CUDA_RUNTIME_NONE);
}

/* INT64_MAX while the process is plainly still starting. */
static int64_t patience_with(Arena *arena, const Process *process, bool is_subject, bool is_quiet)
{
    if (process->ending == ENDS_WITH_WORK)
        return placement_of(&process->trace->variables).size == 1 || !known(process->rank)
                   ? 0
                   : USUAL_PATIENCE_NS;
    if (process->complete || !(is_subject || known(process->rank) || process->first_call.span))
        return is_subject ? USUAL_PATIENCE_NS : 0;
    if (process->trace->mode == MODE_LAUNCHER)
        return process->trace->warnings.count ? USUAL_PATIENCE_NS : INT64_MAX;
    if (process->ending == ENDS_UNFINISHED)
        return INT64_MAX;
    if (is_inside_call(process) || program_kind(process) == KIND_LAUNCHER)
        return MORE_TO_COME_PATIENCE_NS;
    if (process->first_call.span)
        return AFTER_CUDA_PATIENCE_NS;
    /* That look reads the program's file, so it waits until it matters. */
    return is_quiet && links_cuda(arena, process) ? MORE_TO_COME_PATIENCE_NS : USUAL_PATIENCE_NS;
}

/* --patience takes the place of every guess, but not of a certainty. */
static bool has_lasted(const Watch *watch, int64_t quiet_ns, int64_t patience_ns)
{
    bool is_guess = patience_ns && patience_ns != INT64_MAX;
    return quiet_ns >= (is_guess && known(watch->patience_ns) ? watch->patience_ns : patience_ns);
}

static bool has_gone_quiet(Arena *arena, Watch *watch, const Run *run, int64_t now_ns)
{
    size_t progress = progress_of(arena, run);
    if (progress > watch->progress) {
        watch->progress = progress;
        watch->progress_ns = now_ns;
    }
    int64_t quiet_ns = now_ns - watch->progress_ns;
    /* A script that is still running may yet start the program. */
    if (run->wait->end.kind == END_UNFINISHED &&
        !has_lasted(watch, quiet_ns, MORE_TO_COME_PATIENCE_NS))
        return false;
    ARRAY_EACH (process, &run->processes)
        if (!has_lasted(watch, quiet_ns,
                        patience_with(arena, *process, *process == run->subject,
                                      quiet_ns >= USUAL_PATIENCE_NS)))
            return false;
    return !run->job || has_lasted(watch, quiet_ns, patience_with_job(run->job));
}

static bool has_arrived(const Watch *watch, const Run *run, int64_t now_ns)
{
    const Goal *goal = &watch->goal;
    if (!goal->exe || goal->ending >= ENDS_UNFINISHED)
        return run->job && all_ranks_work(run->job);
    if (run->subject->trace->mode == MODE_LAUNCHER && process_fact(run->subject, "fully_static"))
        return now_ns - watch->start_ns > STATIC_TIMES_USUAL * goal->startup_ns + STATIC_MARGIN_NS;
    return count_arrived(run, goal) >= goal->processes;
}

/* No more set-up work can follow closely now. */
static bool is_out_of_reach(const Wait *wait)
{
    int64_t since_ns = wait->end_ns;
    ARRAY_EACH (moment, &wait->later_moments)
        if (moment->program && moment->program->kind == KIND_COMPILER)
            since_ns = moment->end_ns;
    return wait->tree->subject->end_seen ||
           wait->run_end_ns - since_ns > window_reach_ns(wait->end_ns - wait->subject->origin_ns);
}

static bool is_over(Arena *arena, Watch *watch, const Run *run, int64_t now_ns)
{
    const Wait *wait = run->wait;
    Until until = wait->window.until;
    if (until >= UNTIL_EXIT)
        return wait->end.kind == END_TIME || wait->end.kind == END_SIGHTED;
    bool is_program = wait->tree->subject->duty == DUTY_PROGRAM;
    if (until == UNTIL_MAIN && wait->end.kind == END_MAIN && is_program && !run->job)
        return true;
    bool is_unseen = run->subject->trace->mode == MODE_LAUNCHER;
    bool goes_on = until == UNTIL_AUTO && !is_unseen && wait->end.kind != END_UNFINISHED &&
                   !is_out_of_reach(wait);
    bool arrived =
        has_arrived(watch, run, now_ns) && (is_unseen || wait->end.kind != END_UNFINISHED);
    return (arrived || has_gone_quiet(arena, watch, run, now_ns)) && !goes_on;
}

bool watch_is_over(Watch *watch, const Source *source)
{
    Arena scratch = {0};
    Run run;
    Error ignored;
    bool over = load_source(&scratch, source, &(Selection){0}, &run, &(Rosters){0}, &ignored) &&
                is_over(&scratch, watch, &run, clock_now_ns());
    arena_free(&scratch);
    return over;
}
