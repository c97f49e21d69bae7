#include "compare/side.h"

#include <sys/wait.h>

#include "base/text.h"
#include "load/load.h"
#include "load/subject.h"
#include "model/process/files.h"
#include "model/samples/sampled.h"

static void take_measures(const Run *run, const Parts *parts, int64_t *measures)
{
    const Process *process = run->subject;
    const Outcome *outcome = process->outcome;
    measures[MEASURE_STARTUP] =
        process->startup.total_ns - tally_phase_ns(&process->startup, PHASE_FIRSTCALL);
    ARRAY_EACH (part, parts) {
        Phase phase = part->spanned.phase;
        figure_add(&measures[phase == PHASE_FIRSTCALL ? MEASURE_OWN : MEASURE_WAIT], part->amount);
        figure_add(&measures[MEASURE_CONTEXT], phase == PHASE_CONTEXT ? part->amount : 0);
    }
    const Wait *wait = run->wait;
    /* --from exec asks about the one program. */
    ARRAY_EACH (moment, &wait->moments)
        if (moment->program && moment->piece && phase_is_loader(moment->piece->phase) &&
            wait->window.from == FROM_LAUNCH)
            figure_add(&measures[MEASURE_OTHER_LOADERS], moment->end_ns - moment->start_ns);
    measures[MEASURE_AFTER] =
        known(wait->stopped_ns)
            ? UNKNOWN
            : wait->later.total_ns - tally_phase_ns(&wait->later, PHASE_FIRSTCALL);
    measures[MEASURE_WALL] = outcome ? outcome->end_ns - process->launched_ns : UNKNOWN;
    measures[MEASURE_USER] = outcome ? outcome->user_ns : UNKNOWN;
    measures[MEASURE_SYSTEM] = outcome ? outcome->system_ns : UNKNOWN;
    measures[MEASURE_MAJOR_FAULTS] = UNKNOWN;
    ARRAY_EACH (phase, &process->startup.phases)
        figure_add(&measures[MEASURE_MAJOR_FAULTS], phase->major_faults);
    if (process->trace->mode == MODE_LAUNCHER)
        measures[MEASURE_MAJOR_FAULTS] = outcome ? outcome->major_faults : UNKNOWN;
}

static bool has_unseen_imports(const Run *run)
{
    return run->tree.subject->is_interpreter && !run->subject->python.timed;
}

static void drop_own_time(Parts *parts)
{
    size_t count = 0;
    ARRAY_EACH (part, parts)
        if (part->spanned.phase != PHASE_FIRSTCALL)
            parts->items[count++] = *part;
    parts->count = count;
}

void side_add(Arena *arena, Side *side, const Run *run)
{
    const Process *process = run->subject;
    const Wait *wait = run->wait;
    Timing *timing = ARRAY_PUSH(arena, &side->timings);
    *timing = (Timing){.path = arena_strdup(arena, run->path),
                       .exe = arena_strdup(arena, process->exe),
                       .host = arena_strdup(arena, process->host),
                       .mode = process->trace->mode,
                       .ending = process->ending,
                       .end = wait->end.kind,
                       .exe_is_doubtful = subject_began_near_sign(run->tree.subject),
                       .sampled = wait->sampled && sampled_any(wait->sampled),
                       .imports_unseen = has_unseen_imports(run),
                       .sign = wait->steady.sign,
                       .parts = parts_of(arena, wait, &wait->moments),
                       .run_parts = parts_of(arena, wait, &wait->run),
                       .eager = {.hidden_ns = process->eager.hidden_ns,
                                 .most_ns = process->eager.most_ns,
                                 .weight = process->eager.weight}};
    side->stopped |= known(wait->stopped_ns);
    take_measures(run, &timing->parts, timing->measures);
    drop_own_time(&timing->parts);
    drop_own_time(&timing->run_parts);
    ARRAY_EACH (share, &process->eager.shares)
        *ARRAY_PUSH(arena, &timing->eager_parts) = (Part){
            label_of_library(arena, PHASE_DEVICE_CODE, share->library), .amount = share->weight};
}

Series side_series(Arena *arena, const Side *side, Measure measure)
{
    Series series = {0};
    ARRAY_EACH (timing, &side->timings)
        if (known(timing->measures[measure]))
            *ARRAY_PUSH(arena, &series) = timing->measures[measure];
    return series;
}

Estimate side_median(const Side *side, Measure measure)
{
    Arena scratch = {0};
    Series series = side_series(&scratch, side, measure);
    Estimate median = statistics_median(&series);
    arena_free(&scratch);
    return median;
}

bool side_read(Arena *arena, const Side *side, const char *path, Run *run, Error *error)
{
    return load_path(arena, path, &(Selection){.window = side->window}, run, error);
}

bool side_load_run(Arena *arena, const Side *side, const Timing *timing, Run *run, Error *error)
{
    if (!side_read(arena, side, timing->path, run, error))
        return false;
    files_attach(arena, run->subject);
    return true;
}

bool side_load_typical(Arena *arena, Side *side, Error *error)
{
    int64_t median_ns = side_median(side, MEASURE_WAIT).value;
    const Timing *nearest = NULL;
    ARRAY_EACH (timing, &side->timings)
        if (!nearest || llabs(timing->measures[MEASURE_WAIT] - median_ns) <
                            llabs(nearest->measures[MEASURE_WAIT] - median_ns))
            nearest = timing;
    return nearest ? side_load_run(arena, side, nearest, &side->typical, error)
                   : FAIL(error, "there is no run to compare");
}

int side_wait_status(const Run *run)
{
    const Node *subject = run->tree.subject, *command = tree_last(tree_root(subject));
    return (int)or_zero(known(command->wait_status) ? command->wait_status
                                                    : tree_last(subject)->wait_status);
}
