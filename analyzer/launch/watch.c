#include "launch/watch.h"

#include "base/clock.h"
#include "base/map.h"
#include "load/load.h"

enum {
    /* Launches must go on for both this long and this share of the wait. A model that is built on
     * the GPU launches kernels too. */
    SUSTAINED_NS = SECOND,
    SUSTAINED_PERCENT = 25
};

/* Counts the distinct programs, libraries, imports and entry points so far. A loop that repeats the
 * same ones adds nothing. */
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

static bool patience_has_run_out(Arena *arena, Watch *watch, const Run *run)
{
    size_t progress = progress_of(arena, run);
    if (progress > watch->progress) {
        watch->progress = progress;
        watch->progress_ns = clock_now_ns();
    }
    const Process *subject = run->subject;
    bool is_loading =
        subject->trace->mode == MODE_LAUNCHER
            ? !subject->trace->warnings.count
            : !subject->complete && !known(subject->trace->main_ns) && !subject->trace->forked;
    return known(watch->patience_ns) && !is_loading &&
           clock_now_ns() - watch->progress_ns >= watch->patience_ns;
}

/* Under --until auto, a rank that never uses a GPU has no launches to wait for. */
static bool all_ranks_have_ended(const Run *run)
{
    const Job *job = run->job;
    if (!job)
        return true;
    ARRAY_EACH (rank, &job->ranks)
        if (!rank->ready ||
            (rank->summary->wait->end != run->wait->end.kind &&
             (run->wait->end.kind != END_STEADY || rank->summary->interest & INTEREST_CUDA)))
            return false;
    return !job->missing.count;
}

static bool has_reached_end(const Run *run)
{
    const Wait *wait = run->wait;
    switch (wait->end.kind) {
    case END_STEADY:
        return wait->steady.sign == SIGN_LAUNCHES && all_ranks_have_ended(run) &&
               wait->steady.end_ns - wait->steady.start_ns >=
                   larger(SUSTAINED_NS, figure_share(wait->total_ns, SUSTAINED_PERCENT, 100));
    case END_MAIN:
        return wait->window.until == UNTIL_MAIN &&
               wait->tree->subject->purpose == PURPOSE_PROGRAM && all_ranks_have_ended(run);
    case END_GPU_WORK:
    case END_FUNCTION:
        return all_ranks_have_ended(run);
    default:
        return wait->end.kind == END_TIME;
    }
}

bool watch_is_over(Watch *watch, const Source *source)
{
    Arena scratch = {0};
    Run run;
    bool over = load_source(&scratch, source, &(Selection){0}, &run, &(SiteJobs){0}, &(Error){0}) &&
                (has_reached_end(&run) || (run.wait->window.until <= UNTIL_GPU_WORK &&
                                           patience_has_run_out(&scratch, watch, &run)));
    arena_free(&scratch);
    return over;
}
