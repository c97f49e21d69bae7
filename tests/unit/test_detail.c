/* What only one side saw in detail, and waiting for a CPU, must not pass for a cause. */
#include "compare/comparison.h"
#include "unit/unit.h"

static Part spanned(Phase phase, const char *library, int64_t milliseconds)
{
    Label label = {phase, owner_library(library), library ? library : ""};
    return (Part){label, label, .amount = milliseconds * MILLISECOND};
}

static Part queued(Part part)
{
    part.refined = part.sampled = part.no_cpu = true;
    return part;
}

/* `function` is NULL where the samples had no stack. */
static Part computing(const char *function, int64_t milliseconds)
{
    Part part = spanned(PHASE_PROGRAM, NULL, milliseconds);
    part.label = label_of_phase(PHASE_COMPUTE);
    if (function)
        part.label = (Label){PHASE_COMPUTE, {OWNER_FUNCTION, function, NULL}, function};
    part.refined = part.sampled = true;
    return part;
}

static const Side *side_of(Arena *arena, Part first, Part second)
{
    Side *side = ARENA_NEW(arena, Side);
    Timing *run = ARRAY_PUSH(arena, &side->timings);
    run->sampled = true;
    run->measures[MEASURE_WAIT] = first.amount + second.amount;
    *ARRAY_PUSH(arena, &run->parts) = first;
    *ARRAY_PUSH(arena, &run->parts) = second;
    return side;
}

static void expect_cause(Part a1, Part a2, Part b1, Part b2, Phase phase, int64_t milliseconds)
{
    Arena arena = {0};
    const Side *a = side_of(&arena, a1, a2), *b = side_of(&arena, b1, b2);
    Comparison there = comparison_make(&arena, a, b, RISK_AT_END),
               back = comparison_make(&arena, b, a, RISK_AT_END);
    assert_int_equal(there.causes.items->phase, phase);
    assert_int_equal(there.causes.items->delta.value, milliseconds * MILLISECOND);
    assert_int_equal(back.causes.items->phase, phase);
    assert_int_equal(back.causes.items->delta.value, -milliseconds * MILLISECOND);
    arena_free(&arena);
}

static Part constructors(int64_t milliseconds)
{
    return spanned(PHASE_CONSTRUCTORS, "libx.so", milliseconds);
}

static void more_work_on_an_equally_busy_machine_is_the_cause(void **state)
{
    (void)state;
    expect_cause(constructors(100), queued(constructors(300)), constructors(200),
                 queued(constructors(600)), PHASE_CONSTRUCTORS, 400);
}

static void a_little_more_work_that_costs_a_time_slice_is_the_cause(void **state)
{
    (void)state;
    expect_cause(constructors(100), queued(constructors(200)), constructors(105),
                 queued(constructors(260)), PHASE_CONSTRUCTORS, 65);
}

static void a_busier_machine_is_the_cause_of_the_same_work(void **state)
{
    (void)state;
    expect_cause(constructors(100), queued(constructors(10)), constructors(100),
                 queued(constructors(510)), PHASE_NO_CPU, 500);
}

static void a_function_that_only_one_side_could_name_is_no_cause(void **state)
{
    (void)state;
    expect_cause(constructors(10), computing(NULL, 500), constructors(110), computing("fill", 500),
                 PHASE_CONSTRUCTORS, 100);
}

static void a_function_that_dwarfs_the_unnamed_time_is_named(void **state)
{
    (void)state;
    expect_cause(constructors(10), spanned(PHASE_PROGRAM, NULL, 5), constructors(10),
                 computing("fill", 500), PHASE_COMPUTE, 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_work_on_an_equally_busy_machine_is_the_cause),
        cmocka_unit_test(a_little_more_work_that_costs_a_time_slice_is_the_cause),
        cmocka_unit_test(a_busier_machine_is_the_cause_of_the_same_work),
        cmocka_unit_test(a_function_that_only_one_side_could_name_is_no_cause),
        cmocka_unit_test(a_function_that_dwarfs_the_unnamed_time_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
