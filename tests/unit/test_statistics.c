/* The statistics against tables and brute force, and whole series of runs on seeded noise. */
#include <math.h>

#include "compare/comparison.h"
#include "unit/unit.h"

#define SERIES(...) ((Series){(int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})), 0})

static unsigned short seed[3];

static int reseed(void **state)
{
    (void)state;
    memcpy(seed, (unsigned short[]){1, 2, 3}, sizeof seed);
    return 0;
}

static double normal(void)
{
    return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

static int by_value(const void *a, const void *b)
{
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static void median_has_the_tabled_interval(void **state)
{
    (void)state;
    Estimate five = statistics_median(&SERIES(5, 1, 400, 2, 3));
    assert_int_equal(five.value, 3);
    assert_false(known(five.low));
    Estimate six = statistics_median(&SERIES(60, 10, 40, 20, 30, 50));
    assert_true(six.value == 35 && six.low == 10 && six.high == 60);
    Series hundred = {(int64_t[100]){0}, 100, 0};
    for (int i = 0; i < 100; i++)
        hundred.items[i] = 100 - i;
    Estimate many = statistics_median(&hundred);
    assert_true(many.low == 40 && many.high == 61);
    assert_false(known(statistics_median(&(Series){0}).value));
}

/* The ranks are one more than the critical values of Mann and Whitney's U, two-sided. */
static void shift_is_the_tabled_rank_among_all_differences(void **state)
{
    (void)state;
    static const struct {
        size_t m, n;
        double risk;
        size_t rank;
    } table[] = {{4, 4, 0.01, 0},     {5, 5, 0.01, 1},     {6, 6, 0.0025, 1},   {10, 10, 0.05, 24},
                 {10, 10, 0.01, 17},  {5, 12, 0.05, 12},   {20, 20, 0.05, 128}, {20, 20, 0.01, 106},
                 {30, 30, 0.05, 318}, {40, 40, 0.05, 596}, {1, 1, 0.01, 0}};
    for (size_t row = 0; row < COUNT_OF(table); row++) {
        Arena arena = {0};
        Series a = {0}, b = {0}, all = {0};
        for (size_t i = 0; i < table[row].m; i++)
            *ARRAY_PUSH(&arena, &a) = nrand48(seed);
        for (size_t i = 0; i < table[row].n; i++)
            *ARRAY_PUSH(&arena, &b) = nrand48(seed);
        ARRAY_EACH (x, &a)
            ARRAY_EACH (y, &b)
                *ARRAY_PUSH(&arena, &all) = *y - *x;
        ARRAY_SORT(&all, by_value);
        Estimate shift = statistics_shift(&a, &b, table[row].risk);
        size_t rank = table[row].rank;
        assert_int_equal(shift.value, statistics_median(&all).value);
        assert_int_equal(shift.low, rank ? all.items[rank - 1] : UNKNOWN);
        assert_int_equal(shift.high, rank ? all.items[all.count - rank] : UNKNOWN);
        arena_free(&arena);
    }
}

/* Wilcoxon's critical value for 20 pairs, two-sided at 5%, is 52. */
static void paired_shift_is_the_tabled_rank_among_all_averages(void **state)
{
    (void)state;
    Arena arena = {0};
    Series a = {0}, b = {0}, all = {0};
    for (int i = 0; i < 20; i++) {
        assert_true(i > 18 || !known(statistics_paired_shift(&a, &b, 0.05).value));
        int64_t drift = 4 * nrand48(seed);
        *ARRAY_PUSH(&arena, &a) = drift;
        *ARRAY_PUSH(&arena, &b) = drift + 4 * (nrand48(seed) % 100000 - 30000);
        for (int j = 0; j <= i; j++)
            *ARRAY_PUSH(&arena, &all) = (b.items[i] - a.items[i] + b.items[j] - a.items[j]) / 2;
    }
    Estimate shift = statistics_paired_shift(&a, &b, 0.05);
    assert_int_equal(shift.value, statistics_median(&all).value);
    assert_int_equal(shift.low, all.items[52]);
    assert_int_equal(shift.high, all.items[all.count - 53]);
    arena_free(&arena);
}

static void absurd_figures_do_not_overflow(void **state)
{
    (void)state;
    Series a = SERIES(-INT64_MAX, INT64_MAX, 0, 1, 2), b = SERIES(INT64_MAX, -INT64_MAX, 0, 1, 2);
    assert_int_equal(statistics_shift(&a, &b, RISK_AT_END).value, 0);
    assert_int_equal(statistics_judge(&a, &b, statistics_shift(&a, &b, RISK_AT_END)),
                     VERDICT_UNCLEAR);
}

static Judgement judge_ms(Series a, Series b)
{
    ARRAY_EACH (value, &a)
        *value *= MILLISECOND;
    ARRAY_EACH (value, &b)
        *value *= MILLISECOND;
    return statistics_judge(&a, &b, statistics_shift(&a, &b, RISK_AT_END));
}

static void each_verdict_is_given_where_it_is_due(void **state)
{
    (void)state;
    assert_int_equal(judge_ms(SERIES(100), SERIES(120)), VERDICT_SLOWER);
    assert_int_equal(judge_ms(SERIES(120), SERIES(100)), VERDICT_FASTER);
    assert_int_equal(judge_ms(SERIES(100), SERIES(110)), VERDICT_UNCLEAR);
    assert_int_equal(judge_ms(SERIES(100), SERIES(102)), VERDICT_SAME);
    assert_int_equal(judge_ms(SERIES(100, 200, 300), SERIES(340, 450, 600)), VERDICT_UNCLEAR);
    assert_int_equal(judge_ms(SERIES(100, 101, 99, 100, 102), SERIES(105, 106, 104, 105, 107)),
                     VERDICT_SLOWER);
    assert_int_equal(judge_ms(SERIES(500, 501, 499, 500, 502), SERIES(505, 506, 504, 505, 507)),
                     VERDICT_SAME);
    assert_int_equal(judge_ms(SERIES(100, 150, 90, 120, 80), SERIES(95, 160, 110, 85, 130)),
                     VERDICT_UNCLEAR);
}

static void the_risks_of_all_looks_add_up_to_no_more_than_promised(void **state)
{
    (void)state;
    double risk = RISK_AT_END;
    for (size_t rounds = 0; rounds <= MOST_RUNS; rounds++)
        risk += statistics_is_early_look(rounds) ? RISK_AT_EARLY_LOOK : 0;
    assert_true(risk > RISK_AT_END && risk <= RISK_IN_ALL);
}

static Part part_of(Phase phase, const char *key, int64_t ns)
{
    Label label = {phase, .key = key};
    return (Part){label, label, .amount = ns};
}

/* A start of 100 ms whose largest phase is noisy, drifts, and is now and then held up badly. */
static void add_run(Arena *arena, Side *side, double load, int64_t planted_ns)
{
    double held_up = erand48(seed) < 0.1 ? 100 * erand48(seed) : 0;
    const Part parts[] = {
        part_of(PHASE_CONTEXT, "", llround((70 * load * exp(0.07 * normal()) + held_up) * 1e6)),
        part_of(PHASE_RELOCATE, "liba.so", llround(10 * load * exp(0.05 * normal()) * 1e6)),
        part_of(PHASE_CONSTRUCTORS, "libb.so",
                llround(20 * load * exp(0.05 * normal()) * 1e6) + planted_ns)};
    Timing *timing = ARRAY_PUSH(arena, &side->timings);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        *ARRAY_PUSH(arena, &timing->parts) = parts[i];
        timing->measures[MEASURE_WAIT] += parts[i].amount;
    }
}

/* Stops as `compare --exec` does, peeking included. */
static Comparison run_series(Arena *arena, int64_t planted_ns)
{
    Side *sides = arena_alloc(arena, 2, sizeof *sides);
    sides[0].interleaved = sides[1].interleaved = true;
    double drift = 0;
    for (size_t round = 1; round <= MOST_RUNS; round++) {
        drift = 0.9 * drift + 0.01 * normal();
        add_run(arena, &sides[0], exp(drift), 0);
        add_run(arena, &sides[1], exp(drift), planted_ns);
        if (!statistics_is_early_look(round))
            continue;
        Comparison early = comparison_make(arena, &sides[0], &sides[1], RISK_AT_EARLY_LOOK);
        if (comparison_is_settled(&early, &(Question){.width_percent = 60, .wants_cause = true}))
            return early;
    }
    return comparison_make(arena, &sides[0], &sides[1], RISK_AT_END);
}

static void a_command_is_seldom_told_from_itself(void **state)
{
    (void)state;
    int wrong = 0;
    for (int trial = 0; trial < 140; trial++) {
        Arena arena = {0};
        wrong += verdict_is_decided(run_series(&arena, 0).verdict);
        arena_free(&arena);
    }
    assert_in_range(wrong, 0, 7);
}

static void five_percent_is_found_in_its_phase_and_within_the_interval(void **state)
{
    (void)state;
    int found = 0, covered = 0;
    for (int trial = 0; trial < 100; trial++) {
        Arena arena = {0};
        Comparison comparison = run_series(&arena, 5 * MILLISECOND);
        found += comparison.verdict == VERDICT_SLOWER &&
                 comparison.causes.items->phase == PHASE_CONSTRUCTORS;
        covered += !estimate_excludes(comparison.whole.delta, 5 * MILLISECOND);
        arena_free(&arena);
    }
    assert_in_range(found, 95, 100);
    assert_in_range(covered, 95, 100);
}

static void a_threshold_is_exceeded_only_beyond_chance(void **state)
{
    (void)state;
    Comparison comparison = {.whole = {.a = {1000, 900, 1100}, .delta = {150, 50, 250}}};
    Threshold tenth = {true, .parts_per_million = 100000};
    assert_int_equal(comparison_limit_ns(&comparison, tenth), 100);
    assert_true(comparison_exceeds(&comparison, tenth));
    assert_false(comparison_is_settled(&comparison, &(Question){.threshold = tenth}));
    assert_false(comparison_exceeds(&comparison, (Threshold){true, .ns = 200}));
    assert_false(comparison_exceeds(&comparison, (Threshold){0}));
    comparison.whole.delta.low = -10;
    assert_false(comparison_exceeds(&comparison, tenth));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(median_has_the_tabled_interval),
        cmocka_unit_test_setup(shift_is_the_tabled_rank_among_all_differences, reseed),
        cmocka_unit_test_setup(paired_shift_is_the_tabled_rank_among_all_averages, reseed),
        cmocka_unit_test(absurd_figures_do_not_overflow),
        cmocka_unit_test(each_verdict_is_given_where_it_is_due),
        cmocka_unit_test(the_risks_of_all_looks_add_up_to_no_more_than_promised),
        cmocka_unit_test_setup(a_command_is_seldom_told_from_itself, reseed),
        cmocka_unit_test_setup(five_percent_is_found_in_its_phase_and_within_the_interval, reseed),
        cmocka_unit_test(a_threshold_is_exceeded_only_beyond_chance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
