#include "repeat/experiment.h"

#include "base/clock.h"
#include "base/text.h"

enum {
    MOST_STRETCH = 5,
    FAILURES_TO_GIVE_UP = 3
};

static size_t rounds_of(const Contender *a, const Contender *b)
{
    return a->side.samples.count < b->side.samples.count ? a->side.samples.count
                                                         : b->side.samples.count;
}

static void show_progress(const Session *session, const Plan *plan, const Contender *a,
                          const Contender *b, size_t round)
{
    Arena scratch = {0};
    if (session->shows_progress)
        session_progress(session, "%sround %zu: %s %s, %s %s", plan->title, round, a->name,
                         text_duration(&scratch, side_median(&a->side, MEASURE_STARTUP).value),
                         b->name,
                         text_duration(&scratch, side_median(&b->side, MEASURE_STARTUP).value));
    arena_free(&scratch);
}

static bool is_hopeless(const Plan *plan, const Contender *failed, const Contender *a)
{
    size_t failures = failed->side.failures.count;
    return (plan->b_must_not_fail && failed != a && !a->side.failures.count) ||
           (failures >= FAILURES_TO_GIVE_UP && failures > failed->side.samples.count);
}

/* The order is drawn by lot, so that neither side gains from going second, or from a rhythm in the
 * machine's other work. */
static Attempt run_round(const Session *session, const Plan *plan, Contender *const *sides,
                         unsigned short *seed, Experiment *experiment, Error *error)
{
    size_t first = erand48(seed) < 0.5;
    for (size_t turn = 0; turn < 2; turn++) {
        Contender *contender = sides[first ^ turn];
        Attempt result = contender_run(session, contender, error);
        experiment->failed = result == ATTEMPT_FAILED ? contender : experiment->failed;
        if (result == ATTEMPT_FAILED ? is_hopeless(plan, contender, sides[0])
                                     : result != ATTEMPT_COUNTED)
            return result;
    }
    return ATTEMPT_COUNTED;
}

static bool is_settled(const Plan *plan, const Contender *a, const Contender *b)
{
    Arena scratch = {0};
    Comparison comparison = comparison_make(&scratch, &a->side, &b->side, RISK_AT_EARLY_LOOK);
    bool settled = comparison_is_settled(&comparison, &plan->question);
    arena_free(&scratch);
    return settled;
}

static bool is_late(const Session *session, const Plan *plan, size_t rounds, int64_t spent_ns)
{
    bool stretched = rounds < RUNS_FOR_INTERVAL && !known(session->options.limit_ns);
    return spent_ns / (stretched ? MOST_STRETCH : 1) >= plan->allowance_ns;
}

static Attempt run_rounds(const Session *session, const Plan *plan, Contender *a, Contender *b,
                          Experiment *experiment, Error *error)
{
    int64_t start_ns = clock_now_ns();
    unsigned short seed[3];
    memcpy(seed, &start_ns, sizeof seed);
    for (size_t round = 1;; round++) {
        size_t before = rounds_of(a, b);
        show_progress(session, plan, a, b, round);
        Attempt result = run_round(session, plan, (Contender *[]){a, b}, seed, experiment, error);
        size_t rounds = rounds_of(a, b);
        if (result == ATTEMPT_FAILED || result == ATTEMPT_ABORTED)
            return result;
        if (result == ATTEMPT_COUNTED && round == session->options.most_rounds)
            experiment->stop = STOP_RUNS;
        else if (rounds > before && statistics_is_early_look(rounds) && is_settled(plan, a, b))
            experiment->stop = STOP_CLEAR;
        else if (result == ATTEMPT_OUT_OF_TIME ||
                 is_late(session, plan, rounds, clock_now_ns() - start_ns))
            experiment->stop = STOP_TIME_LIMIT;
        else
            continue;
        return rounds ? ATTEMPT_COUNTED : result == ATTEMPT_COUNTED ? ATTEMPT_FAILED : result;
    }
}

Attempt experiment_run(const Session *session, const Plan *plan, Contender *a, Contender *b,
                       Experiment *experiment, Error *error)
{
    Error problem = {""};
    *experiment = (Experiment){0};
    a->side.interleaved = b->side.interleaved = true;
    Attempt result = run_rounds(session, plan, a, b, experiment, &problem);
    if (result != ATTEMPT_COUNTED) {
        *error = problem;
        return result;
    }
    if (!contender_finish(session, a, &experiment->warnings, error) ||
        !contender_finish(session, b, &experiment->warnings, error))
        return ATTEMPT_ABORTED;
    experiment->comparison =
        comparison_make(session->arena, &a->side, &b->side,
                        experiment->stop == STOP_CLEAR ? RISK_AT_EARLY_LOOK : RISK_AT_END);
    return result;
}
