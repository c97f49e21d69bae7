#include "repeat/experiment.h"

#include "base/clock.h"
#include "base/text.h"

#define LEAST_STRETCHED_NS (300 * SECOND)

enum {
    MOST_STRETCH = 5,
    FAILURES_TO_GIVE_UP = 3
};

typedef struct {
    const Session *session;
    const Plan *plan;
    Benchmark *a;
    const Experiments *experiments;
    int64_t start_ns;
    size_t round;
    unsigned short seed[3];
} Rounds;

typedef ARRAY(Benchmark *) Benchmarks;

static bool is_late(const Session *session, int64_t allowance_ns, size_t rounds, int64_t spent_ns)
{
    if (rounds >= RUNS_FOR_INTERVAL || known(session->options.limit_ns))
        return spent_ns >= allowance_ns;
    return spent_ns >= larger(MOST_STRETCH * allowance_ns, LEAST_STRETCHED_NS);
}

static int64_t most_left_ns(const Session *session, int64_t allowance_ns, size_t rounds,
                            int64_t spent_ns, int64_t round_ns)
{
    int64_t left_ns = round_ns;
    while (++rounds < session->options.most_rounds &&
           !is_late(session, allowance_ns, rounds, spent_ns + left_ns))
        left_ns += round_ns;
    return left_ns;
}

int64_t experiments_most_ns(const Session *session, int64_t allowance_ns, int64_t round_ns)
{
    return most_left_ns(session, allowance_ns, 0, 0, round_ns);
}

/* The commands that run in this round: A, unless it has had its run, and each B that is still open.
 */
static Benchmarks commands_of_round(Arena *arena, const Rounds *rounds)
{
    Benchmarks turns = {0};
    if (rounds->a->side.timings.count < rounds->round)
        *ARRAY_PUSH(arena, &turns) = rounds->a;
    ARRAY_EACH (experiment, rounds->experiments)
        if (!experiment->is_over)
            *ARRAY_PUSH(arena, &turns) = experiment->b;
    return turns;
}

static void show_progress(Arena *arena, const Rounds *rounds, const Benchmarks *turns)
{
    const Session *session = rounds->session;
    Strings medians = {0};
    int64_t round_ns = 0;
    ARRAY_EACH (turn, turns) {
        round_ns += (*turn)->attempt_ns;
        *ARRAY_PUSH(arena, &medians) =
            arena_printf(arena, "%s %s", (*turn)->name,
                         text_duration(arena, side_median(&(*turn)->side, MEASURE_WAIT).value));
    }
    int64_t left_ns = most_left_ns(session, rounds->plan->allowance_ns, rounds->round - 1,
                                   clock_now_ns() - rounds->start_ns, round_ns);
    session_progress_left(
        session, left_ns + rounds->plan->afterwards_ns,
        arena_printf(arena, "round %zu: %s", rounds->round, text_join(arena, &medians, ", ")));
}

/* The order is random, so that no command gains from its place in the round, or from a rhythm in
 * the machine's other work. */
static void shuffle(Rounds *rounds, Benchmarks *turns)
{
    for (size_t i = turns->count; i > 1; i--) {
        size_t other = (size_t)nrand48(rounds->seed) % i;
        Benchmark *last = turns->items[i - 1];
        turns->items[i - 1] = turns->items[other];
        turns->items[other] = last;
    }
}

static void note_failure(const Rounds *rounds, const Benchmark *failed, const char *how)
{
    const Benchmark *a = rounds->a;
    size_t failures = failed->side.failures.count;
    bool gives_up = (rounds->plan->b_must_not_fail && failed != a && !a->side.failures.count) ||
                    (failures >= FAILURES_TO_GIVE_UP && failures > failed->side.timings.count);
    ARRAY_EACH (experiment, rounds->experiments) {
        if (experiment->is_over || (failed != a && failed != experiment->b))
            continue;
        experiment->failed = failed;
        experiment->failure = arena_strdup(rounds->session->arena, how);
        experiment->result = ATTEMPT_FAILED;
        experiment->is_over = gives_up;
    }
}

static bool any_is_open(const Experiments *experiments)
{
    ARRAY_EACH (experiment, experiments)
        if (!experiment->is_over)
            return true;
    return false;
}

/* A run that fails does not fail the round. */
static Attempt run_round(Rounds *rounds, Error *error)
{
    Arena scratch = {0};
    Benchmarks turns = commands_of_round(&scratch, rounds);
    show_progress(&scratch, rounds, &turns);
    shuffle(rounds, &turns);
    Attempt result = ATTEMPT_COUNTED;
    for (size_t i = 0;
         i < turns.count && result == ATTEMPT_COUNTED && any_is_open(rounds->experiments); i++) {
        Error problem = {""};
        result = benchmark_run(rounds->session, turns.items[i], &problem);
        if (result == ATTEMPT_ABORTED)
            *error = problem;
        if (result == ATTEMPT_FAILED) {
            note_failure(rounds, turns.items[i], problem.message);
            result = ATTEMPT_COUNTED;
        }
    }
    arena_free(&scratch);
    return result;
}

static bool is_settled(const Plan *plan, const Benchmark *a, const Benchmark *b)
{
    Arena scratch = {0};
    Comparison comparison = comparison_make(&scratch, &a->side, &b->side, RISK_AT_EARLY_LOOK);
    bool settled = comparison_is_settled(&comparison, &plan->question);
    arena_free(&scratch);
    return settled;
}

static size_t pairs_of(const Benchmark *a, const Benchmark *b)
{
    return a->side.timings.count < b->side.timings.count ? a->side.timings.count
                                                         : b->side.timings.count;
}

/* STOP_STORED, which is 0, while the experiment should go on. */
static Stop reason_to_stop(const Rounds *rounds, Experiment *experiment, Attempt result)
{
    const Session *session = rounds->session;
    size_t pairs = pairs_of(rounds->a, experiment->b);
    bool is_new_look = pairs > experiment->judged_pairs && statistics_is_early_look(pairs);
    experiment->judged_pairs = pairs;
    if (result == ATTEMPT_COUNTED && rounds->round == session->options.most_rounds)
        return STOP_RUNS;
    if (is_new_look && is_settled(rounds->plan, rounds->a, experiment->b))
        return STOP_CLEAR;
    return result == ATTEMPT_OUT_OF_TIME || is_late(session, rounds->plan->allowance_ns, pairs,
                                                    clock_now_ns() - rounds->start_ns)
               ? STOP_TIME_LIMIT
               : STOP_STORED;
}

/* A keeps running for the other experiments, so the comparison gets a copy of A as it is now. */
static bool conclude(const Rounds *rounds, Experiment *experiment, Attempt result, Error *error)
{
    const Session *session = rounds->session;
    experiment->is_over = true;
    if (!pairs_of(rounds->a, experiment->b)) {
        experiment->result = result == ATTEMPT_COUNTED ? ATTEMPT_FAILED : result;
        return true;
    }
    Benchmark *a = ARENA_NEW(session->arena, Benchmark);
    *a = *rounds->a;
    if (!benchmark_finish(session, a, &experiment->warnings, error) ||
        !benchmark_finish(session, experiment->b, &experiment->warnings, error))
        return false;
    experiment->result = ATTEMPT_COUNTED;
    experiment->comparison =
        comparison_make(session->arena, &a->side, &experiment->b->side,
                        experiment->stop == STOP_CLEAR ? RISK_AT_EARLY_LOOK : RISK_AT_END);
    return true;
}

bool experiments_run(const Session *session, const Plan *plan, Benchmark *a,
                     const Experiments *experiments, Error *error)
{
    Rounds rounds = {session, plan, a, experiments, .start_ns = clock_now_ns()};
    memcpy(rounds.seed, &rounds.start_ns, sizeof rounds.seed);
    a->side.interleaved = true;
    ARRAY_EACH (experiment, experiments)
        experiment->b->side.interleaved = !a->side.timings.count;
    for (rounds.round = 1; any_is_open(experiments); rounds.round++) {
        Attempt result = run_round(&rounds, error);
        if (result == ATTEMPT_ABORTED)
            return false;
        ARRAY_EACH (experiment, experiments) {
            if (experiment->is_over)
                continue;
            experiment->stop = reason_to_stop(&rounds, experiment, result);
            if (experiment->stop && !conclude(&rounds, experiment, result, error))
                return false;
        }
    }
    return true;
}
