#include "try/measure.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "compare/differences.h"
#include "repeat/experiment.h"
#include "store/source.h"
#include "try/server.h"

#define USUAL_ALLOWANCE_NS (30 * SECOND) /* for each cure */
/* With runs this long, a baseline that has been measured already is reused. */
#define LONG_RUN_NS (3 * SECOND)

enum {
    /* A saving is known well enough when its interval is no wider than this much of it. */
    WIDTH_PERCENT = 30,
    RUNS_FOR_PREDICTION = 9
};

/* Cures that are measured in the same rounds, against one baseline. */
typedef struct {
    Benchmark *as_is;
    ARRAY(Cure *) cures;
    Experiments experiments; /* one for each */
} Group;

static Benchmark *copy_of(const Measurement *measurement, const char *name, const Cure *cure,
                          char letter)
{
    Arena *arena = measurement->session->arena;
    Benchmark *copy = ARENA_NEW(arena, Benchmark);
    *copy = *measurement->command;
    copy->name = name;
    copy->folder = arena_printf(arena, "%zu-%s/%c", measurement->done + 1, cure_name(cure), letter);
    copy->attempts = 0;
    copy->preread_ns = copy->blocks_read = (Series){0};
    copy->side = (Side){.window = measurement->command->side.window,
                        .line = measurement->command->side.line};
    copy->times_whole_run = cure->whole_run;
    return copy;
}

static Benchmark *baseline_for(const Measurement *measurement, const Cures *parts,
                               const Cure *result)
{
    Benchmark *as_is = copy_of(measurement, "as it is", result, 'a');
    ARRAY_EACH (part, parts) {
        if (cure_is_in_place(part))
            as_is->fresh_cache = part->remedy.cache_variable;
        else if (part->needs_cold)
            as_is->evicted = part->remedy.preread;
    }
    return as_is;
}

/* So that each cure's folder of kept recordings has both sides. */
static void link_baseline(const Measurement *measurement, const Benchmark *as_is, const Cure *cure)
{
    Arena *arena = measurement->session->arena;
    const char *own = copy_of(measurement, "", cure, 'a')->folder,
               *root = measurement->session->recordings;
    const char *path = arena_printf(arena, "%s/%s", root, own);
    Error problem;
    if (!text_equal(own, as_is->folder) &&
        (!file_make_directories(arena, arena_strndup(arena, path, strlen(path) - 2), &problem) ||
         symlink(arena_printf(arena, "../%s", as_is->folder), path) != 0))
        notice("cannot link %s to %s", path, as_is->folder);
}

static const char *rejection(Arena *arena, Attempt attempt, bool is_cured, const char *failure)
{
    return attempt == ATTEMPT_OUT_OF_TIME
               ? "the time limit came first"
               : arena_printf(arena, "%s it, the command %s", is_cured ? "with" : "even without",
                              failure);
}

/* The first run with the cures fills their caches, and shows whether they do what they mean to. */
static bool run_first_with_cures(const Measurement *measurement, Benchmark *cured,
                                 const Cures *parts, Cure *result, Error *error)
{
    Arena scratch = {0}, *arena = measurement->session->arena;
    Run first;
    Error problem = {""};
    Attempt attempt = benchmark_warm_up(measurement->session, cured, &scratch, &first, &problem);
    const Side *as_is = &measurement->command->side;
    /* Cures that are combined have each passed alone, and together they would trip one another's
     * checks. */
    const char *flaw = attempt != ATTEMPT_COUNTED ? rejection(arena, attempt, true, problem.message)
                       : parts->count == 1
                           ? cure_check(&scratch, parts->items, &as_is->typical, &first,
                                        !as_is->stopped && !cured->side.stopped && !first.job)
                           : NULL;
    if (!flaw && result->remedy.is_for_server)
        result->lookups_saved = server_lookups_saved(&as_is->typical, &first);
    if (!flaw && result->kind == CURE_IMAGE && result->lookups_saved <= 0)
        flaw = "this node cannot mount an image; 'firstcall image' says what it lacks";
    result->rejected = flaw ? arena_strdup(arena, flaw) : NULL;
    arena_free(&scratch);
    return attempt != ATTEMPT_ABORTED || FAIL(error, "%s", problem.message);
}

/* For that many cures in the same rounds, when `left` measurements are still to be made. */
static int64_t allowance_ns(const Measurement *measurement, size_t count, size_t left)
{
    const Session *session = measurement->session;
    if (!known(session->options.limit_ns))
        return USUAL_ALLOWANCE_NS * (int64_t)count;
    return figure_share(session->deadline_ns - clock_now_ns(), (int64_t)count,
                        larger((int64_t)left, (int64_t)count));
}

/* The longest that so many more measurements can take, with the first run of each. */
static int64_t most_ns(const Measurement *measurement, size_t count)
{
    int64_t run_ns = measurement->command->attempt_ns, runs = (int64_t)count;
    return count ? runs * run_ns + experiments_most_ns(measurement->session,
                                                       allowance_ns(measurement, count, count),
                                                       (runs + (run_ns < LONG_RUN_NS)) * run_ns)
                 : 0;
}

static bool add_to_group(Measurement *measurement, Group *group, const Cures *parts, Cure *result,
                         Error *error)
{
    const Session *session = measurement->session;
    Benchmark *cured = copy_of(measurement, cure_name(result), result, 'b');
    cured->evicted = group->as_is->evicted;
    /* Only a stand-in takes code away. Other cures rightly silence lines, such as "compiling". */
    cured->notes_lines = parts->count == 1 && parts->items->kind == CURE_STAND_IN;
    group->as_is->notes_lines |= cured->notes_lines;
    measurement->has_left_code_out |= cured->notes_lines;
    ARRAY_EACH (part, parts)
        cure_apply(session, part, cured);
    link_baseline(measurement, group->as_is, result);
    session_progress(session, "a first run with the cure: %s", result->description);
    measurement->done++;
    if (!run_first_with_cures(measurement, cured, parts, result, error))
        return false;
    if (!result->rejected) {
        *ARRAY_PUSH(session->arena, &group->cures) = result;
        ARRAY_PUSH(session->arena, &group->experiments)->b = cured;
    }
    return true;
}

/* The line may hold a secret, so output that is to be shared leaves it out. */
static const char *changed_output(Arena *arena, const Benchmark *as_is, const Benchmark *cured)
{
    const char *line = printed_lost_line(&as_is->printed, &cured->printed);
    return !line ? NULL
           : source_is_discreet()
               ? "with it, the command's output changes"
               : arena_printf(arena, "with it, the command no longer prints '%.200s'", line);
}

static void take_outcome(const Measurement *measurement, const Benchmark *as_is,
                         const Experiment *experiment, Cure *result)
{
    Arena *arena = measurement->session->arena;
    Strings *warnings = &measurement->trial->warnings;
    if (experiment->result != ATTEMPT_COUNTED) {
        result->rejected = rejection(arena, experiment->result, experiment->failed == experiment->b,
                                     experiment->failure);
        return;
    }
    if ((result->rejected = changed_output(arena, as_is, experiment->b)))
        return;
    const Comparison *comparison = &experiment->comparison;
    Estimate delta = comparison->whole.delta;
    result->verdict = comparison->verdict;
    result->saved = (Estimate){-delta.value, known(delta.low) ? -delta.high : UNKNOWN,
                               known(delta.low) ? -delta.low : UNKNOWN};
    result->as_is = comparison->a;
    result->cured = comparison->b;
    figure_add(&result->preparation_ns, statistics_median(&experiment->b->preread_ns).value);
    const char *name = arena_printf(arena, "the trial of '%s'", result->description);
    if (comparison->a->failures.count)
        side_warn(arena, comparison->a, arena_printf(arena, "the command as it is, in %s,", name),
                  warnings);
    if (comparison->b->failures.count)
        side_warn(arena, comparison->b, name, warnings);
    if (cure_worked(result) && comparison->after_matters && comparison->after.value > 0)
        *ARRAY_PUSH(arena, warnings) = arena_printf(
            arena,
            "In %s, the rest of the run took %s longer, so some work was only put off. To count "
            "that too, add --until exit.",
            name, text_duration(arena, comparison->after.value));
    if (result->needs_cold && !cure_is_in_place(result) && !comparison->a->made_cold)
        *ARRAY_PUSH(arena, warnings) =
            arena_printf(arena, "The files could not be evicted, so %s did not start cold.", name);
}

static bool run_group(Measurement *measurement, Group *group, Error *error)
{
    size_t count = group->cures.count, later = measurement->planned - measurement->done;
    Plan plan = {{.width_percent = WIDTH_PERCENT},
                 allowance_ns(measurement, count, count + later),
                 most_ns(measurement, later),
                 .b_must_not_fail = true};
    if (!experiments_run(measurement->session, &plan, group->as_is, &group->experiments, error))
        return false;
    for (size_t i = 0; i < count; i++)
        take_outcome(measurement, group->as_is, &group->experiments.items[i],
                     group->cures.items[i]);
    return true;
}

/* The first predictions came from one run. This replaces each with the median over several runs of
 * the baseline. */
static void predict_again(Arena *arena, const Group *group)
{
    const Side *as_is = &group->as_is->side;
    size_t runs = as_is->timings.count;
    size_t wanted = runs < RUNS_FOR_PREDICTION ? runs : RUNS_FOR_PREDICTION;
    Series *costs = arena_alloc(arena, group->cures.count, sizeof *costs);
    for (size_t i = 0; i < wanted; i++) {
        Arena scratch = {0};
        Run run;
        Error ignored;
        Findings findings = {0};
        if (side_load_run(&scratch, as_is, &as_is->timings.items[i * runs / wanted], &run,
                          &ignored))
            findings = cures_review(&scratch, &run);
        Cures cures = cures_from(&scratch, &findings, true);
        for (size_t index = 0; index < group->cures.count; index++) {
            const Cure *same = cures_find(&cures, group->cures.items[index]->key);
            if (same && known(same->predicted_ns))
                *ARRAY_PUSH(arena, &costs[index]) = same->predicted_ns;
        }
        arena_free(&scratch);
    }
    for (size_t index = 0; index < group->cures.count; index++)
        if (costs[index].count && !group->cures.items[index]->cold_ns)
            group->cures.items[index]->predicted_ns = statistics_median(&costs[index]).value;
}

static bool share_baseline(const Cure *a, const Cure *b)
{
    return a->whole_run == b->whole_run && a->needs_cold == b->needs_cold &&
           (!a->needs_cold || (a->finding == b->finding && !cure_is_in_place(a)));
}

static bool is_untried(const Cure *cure)
{
    return !cure->rejected && !cure->cured;
}

bool measure_each(Measurement *measurement, Error *error)
{
    const Cures *cures = &measurement->trial->cures;
    ARRAY_EACH (first, cures) {
        if (!is_untried(first))
            continue;
        Group group = {.as_is = baseline_for(measurement, &(Cures){first, 1, 0}, first)};
        ARRAY_EACH (cure, cures)
            if (is_untried(cure) && (cure == first || share_baseline(first, cure)) &&
                !add_to_group(measurement, &group, &(Cures){cure, 1, 0}, cure, error))
                return false;
        if (!run_group(measurement, &group, error))
            return false;
        predict_again(measurement->session->arena, &group);
        measurement->baseline = first->needs_cold ? measurement->baseline : group.as_is;
    }
    return true;
}

bool measure_together(Measurement *measurement, const Cures *parts, Cure *result, Error *error)
{
    Benchmark *known_one = measurement->baseline;
    bool reuses = known_one && known_one->attempt_ns >= LONG_RUN_NS && !result->needs_cold &&
                  known_one->times_whole_run == result->whole_run;
    Group group = {.as_is = reuses ? known_one : baseline_for(measurement, parts, result)};
    return add_to_group(measurement, &group, parts, result, error) &&
           run_group(measurement, &group, error);
}
