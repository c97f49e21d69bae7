#include "try/trial.h"

#include "base/file.h"
#include "base/text.h"
#include "compare/differences.h"
#include "findings/baselines.h"
#include "findings/job/findings.h"
#include "model/process/files.h"
#include "recording/arguments.h"
#include "try/measure.h"
#include "try/server.h"

enum {
    MOST_CURES = 12
};

/* The findings are those of the second run, since the first may have been cold. */
static bool record_baseline(const Session *session, Benchmark *command, Run *first, Trial *trial,
                            Error *error)
{
    Error problem = {""};
    session_progress(session, "recording the command: run 1 of 2");
    Attempt attempt = benchmark_warm_up(session, command, session->arena, first, &problem);
    session_progress(session, "recording the command: run 2 of 2");
    if (attempt == ATTEMPT_COUNTED)
        attempt = benchmark_run(session, command, &problem);
    if (attempt == ATTEMPT_COUNTED)
        return benchmark_finish(session, command, &trial->warnings, error);
    if (attempt == ATTEMPT_OUT_OF_TIME)
        return FAIL(error, "the time limit came before the command had run twice; raise "
                           "--time-limit, or use --stop-after-startup");
    return FAIL(error, "%s%s", attempt == ATTEMPT_FAILED ? "the command " : "", problem.message);
}

static void note_first_run(Arena *arena, const Run *first, const Findings *findings, Trial *trial)
{
    const Finding *cause = verdict_of(first->wait, first->job, findings).finding;
    int64_t first_ns = first->wait->total_ns,
            extra_ns = first_ns - trial->as_is->typical.wait->total_ns;
    if (extra_ns < larger(SMALL_WAIT_NS, first_ns / 3))
        return;
    *ARRAY_PUSH(arena, &trial->notes) = arena_printf(
        arena, "The first run was slower, at %s%s%s.", text_duration(arena, first_ns),
        cause ? ". Its largest finding was " : "", cause ? finding_name(cause->id) : "");
}

/* Cold files and empty caches show in the first run alone, yet every job on a fresh node is a first
 * run. */
static void add_cold_cures(Arena *arena, const Run *first, Trial *trial)
{
    files_attach(arena, first->subject);
    Findings findings = cures_review(arena, first);
    Cures cures = cures_from(arena, &findings, !trial->as_is->stopped);
    ARRAY_EACH (cure, &cures) {
        if (cure->remedy.is_for_server) {
            server_add_cure(arena, &trial->cures, *cure, first);
            continue;
        }
        cure->needs_cold = true;
        if ((cure->remedy.preread.count || cure->remedy.cache_variable) &&
            !cures_find(&trial->cures, cure->key))
            *ARRAY_PUSH(arena, &trial->cures) = *cure;
    }
    note_first_run(arena, first, &findings, trial);
}

/* The finding's time is all counted under another finding, whose cure is tried. */
static bool is_covered(const Finding *finding, const Cures *cures)
{
    ARRAY_EACH (cure, cures)
        if (!finding->cost_ns && finding->shared_with == cure->finding)
            return true;
    return false;
}

static void choose_cures(const Session *session, const Benchmark *command, const Run *first,
                         Trial *trial)
{
    Arena *arena = session->arena;
    Findings findings = run_findings(arena, &trial->as_is->typical, JOB_RANKS_EXAMINED);
    trial->report = verdict_of(trial->as_is->typical.wait, trial->as_is->typical.job, &findings);
    Findings curable = cures_review(arena, &trial->as_is->typical);
    trial->cures = cures_from(arena, &curable, !trial->as_is->stopped);
    ARRAY_EACH (finding, &findings)
        if (!cure_exists(finding, !trial->as_is->stopped) && !is_covered(finding, &trial->cures))
            *ARRAY_PUSH(arena, &trial->others) = *finding;
    if (trial->cures.count > MOST_CURES) {
        *ARRAY_PUSH(arena, &trial->notes) =
            arena_printf(arena, "Of %zu cures, the %d most promising were tried.",
                         trial->cures.count, MOST_CURES);
        trial->cures.count = MOST_CURES;
    }
    add_cold_cures(arena, first, trial);
    Cures usable = {0};
    ARRAY_EACH (cure, &trial->cures) {
        if (!cure_prepare(session, command, cure))
            continue;
        if (!cure->rejected || !cure->remedy.cache_per_host)
            cure_write_lines(arena, &(Cures){cure, 1, 0}, command, cure);
        *ARRAY_PUSH(arena, &usable) = *cure;
    }
    trial->cures = usable;
}

/* Pre-reading and staging cure the same thing, so only the better one is taken. */
static bool has_better_alternative(const Cures *cures, const Cure *cure)
{
    ARRAY_EACH (other, cures)
        if (other != cure && cure_worked(other) && cure->remedy.preread.count &&
            other->remedy.preread.count &&
            (other->saved.value != cure->saved.value ? other->saved.value > cure->saved.value
                                                     : other < cure))
            return true;
    return false;
}

static bool combine(Measurement *measurement, Trial *trial, Error *error)
{
    Arena *arena = measurement->session->arena;
    Cures parts = {0};
    for (CureKind kind = 0; kind < CURE_KIND_COUNT; kind++)
        ARRAY_EACH (cure, &trial->cures)
            if (cure->kind == kind && cure_worked(cure) && !cure_is_in_place(cure) &&
                !has_better_alternative(&trial->cures, cure))
                *ARRAY_PUSH(arena, &parts) = *cure;
    trial->together_count = parts.count;
    if (parts.count < 2)
        return true;
    Cure *together = &trial->together;
    *together = (Cure){.description = arena_printf(arena, "the %zu that worked", parts.count),
                       .predicted_ns = UNKNOWN,
                       .preparation_ns = UNKNOWN,
                       .verdict = VERDICT_UNCLEAR,
                       .saved = NO_ESTIMATE};
    ARRAY_EACH (part, &parts) {
        figure_add(&together->predicted_ns,
                   larger(or_zero(part->predicted_ns) - part->shared_ns, 0));
        figure_add(&together->preparation_ns,
                   part->kind == CURE_STAGE ? part->preparation_ns : UNKNOWN);
        together->whole_run |= part->whole_run;
        together->needs_cold |= part->needs_cold;
    }
    cure_write_lines(arena, &parts, measurement->command, together);
    return measure_together(measurement, &parts, together, error);
}

/* Findings are estimates, and several may be of different ranks, so their sum can exceed the run.
 */
static void bound_prediction(const Trial *trial, Cure *cure)
{
    if (cure->cold_ns)
        return;
    int64_t run_ns =
        cure->as_is
            ? side_median(cure->as_is, MEASURE_WAIT).value
            : side_median(trial->as_is, cure->whole_run ? MEASURE_WALL : MEASURE_WAIT).value;
    if (cure->as_is || !cure->needs_cold)
        cure->predicted_ns = smaller(cure->predicted_ns, run_ns);
}

static bool is_promising(const Cure *cure)
{
    return cure->verdict == VERDICT_UNCLEAR && !cure->rejected && !cure_is_in_place(cure) &&
           cure->saved.value > larger(cure->predicted_ns / 2, 0);
}

/* Cures that each work may not work together, and then the best one alone is the advice. */
static void judge(Trial *trial)
{
    ARRAY_EACH (cure, &trial->cures) {
        const Cure **best = is_promising(cure)       ? &trial->promising
                            : !cure_worked(cure)     ? NULL
                            : cure_is_in_place(cure) ? &trial->filled
                                                     : &trial->advice;
        if (best && (!*best || cure->saved.value > (*best)->saved.value))
            *best = cure;
    }
    if (trial->together_count > 1 && cure_worked(&trial->together))
        trial->advice = &trial->together;
    int64_t most_ns = trial->advice ? trial->advice->saved.value : 0;
    const Cure *for_cold = NULL;
    ARRAY_EACH (cure, &trial->cures) {
        for_cold = server_cold_saving_ns(cure) > most_ns ? cure : for_cold;
        most_ns = larger(most_ns, server_cold_saving_ns(cure));
    }
    trial->advice = for_cold ? for_cold : trial->advice;
    bool is_sound = trial->report.kind == VERDICT_NOTHING && !trial->report.end_is_doubtful &&
                    !trial->others.count;
    trial->verdict = for_cold             ? TRIAL_PREDICTED
                     : trial->advice      ? TRIAL_CURED
                     : trial->filled      ? TRIAL_CACHE_FILLED
                     : trial->promising   ? TRIAL_UNCLEAR
                     : trial->cures.count ? TRIAL_NO_GAIN
                     : is_sound           ? TRIAL_NOTHING_TO_FIX
                                          : TRIAL_NO_CURE;
}

static void add_caveats(Arena *arena, const Benchmark *command, Trial *trial)
{
    side_warn(arena, trial->as_is, "the command", &trial->warnings);
    if (command->expected_status)
        *ARRAY_PUSH(arena, &trial->warnings) =
            arena_printf(arena, "The command %s even as it is, so its start-up may not be typical.",
                         text_wait_status(arena, command->expected_status));
    if (strstr(command->side.line, ARGUMENT_HIDDEN) && (trial->advice || trial->promising))
        *ARRAY_PUSH(arena, &trial->warnings) =
            "In the command below, put your own values in place of each '" ARGUMENT_HIDDEN "'.";
    if (trial->as_is->stopped && trial->advice)
        *ARRAY_PUSH(arena, &trial->notes) =
            "Runs were stopped after start-up, so nothing later was checked: not the exit status, "
            "nor libraries that are opened then.";
}

/* A run with an empty library may have written other results over the user's own. */
static bool run_last_as_it_is(const Session *session, const Benchmark *command, Error *error)
{
    Arena scratch = {0};
    Session unlimited = *session;
    Benchmark last = *command;
    Run run;
    Error problem = {""};
    unlimited.deadline_ns = INT64_MAX;
    session_progress(session, "a last run, as it is");
    Attempt attempt = benchmark_warm_up(&unlimited, &last, &scratch, &run, &problem);
    arena_free(&scratch);
    return attempt != ATTEMPT_ABORTED || FAIL(error, "%s", problem.message);
}

static bool measure_all(const Session *session, Benchmark *command, Trial *trial, Error *error)
{
    Measurement measurement = {session, command, trial, .planned = 0};
    ARRAY_EACH (cure, &trial->cures)
        measurement.planned += !cure->rejected;
    measurement.planned += measurement.planned > 1;
    if (!measure_each(&measurement, error))
        return false;
    ARRAY_EACH (cure, &trial->cures)
        bound_prediction(trial, cure);
    return combine(&measurement, trial, error) &&
           (!measurement.has_left_code_out || run_last_as_it_is(session, command, error));
}

bool trial_of_cures(const Session *session, Benchmark *command, Trial *trial, Error *error)
{
    Run first;
    *trial = (Trial){.as_is = &command->side};
    command->name = "the command";
    command->folder = "as-it-is";
    command->any_status = true;
    if (!record_baseline(session, command, &first, trial, error))
        return false;
    choose_cures(session, command, &first, trial);
    bool measured = measure_all(session, command, trial, error);
    ARRAY_EACH (cure, &trial->cures)
        if (cure->outside_scratch)
            file_remove_tree(cure->outside_scratch);
    if (!measured)
        return false;
    bound_prediction(trial, &trial->together);
    judge(trial);
    add_caveats(session->arena, command, trial);
    return true;
}
