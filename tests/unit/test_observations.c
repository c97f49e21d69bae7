/* From a thread's samples to what it was doing. */
#include "model/samples/thread.h"
#include "unit/unit.h"

static const SampledFile file = {CODE_NATIVE, "/lib/libwork.so", ""};
static const SampledFunction functions[] = {{&file, "main"}, {&file, "fill"}, {&file, "touch"}};
static const SampledStack outer = {NULL, &functions[0], 0, 1};
static const SampledStack stacks[] = {{&outer, &functions[1], 0, 2}, {&outer, &functions[2], 0, 2}};
static const SampledProgram program = {.exe = "/bin/app", .name = "app"};

static const Observations *observer(Arena *arena, SampledThread *thread)
{
    static const Samples samples = {0};
    Observations *own = NULL;
    thread->program = &program;
    return observations_own(&(Observer){arena, &samples, &own, NULL}, thread);
}

static int64_t queued_ns_of(const Observations *observations)
{
    int64_t ns = 0;
    ARRAY_EACH (each, observations)
        ns += each->queued ? each->end_ns - each->start_ns : 0;
    return ns;
}

static int64_t time_of(const Observations *observations, Phase phase, const char *owner)
{
    int64_t ns = 0;
    ARRAY_EACH (each, observations)
        if (each->phase == phase && !each->queued &&
            (!owner || strcmp(each->owner.name, owner) == 0))
            ns += each->end_ns - each->start_ns;
    return ns;
}

static Sample *add(Arena *arena, SampledThread *thread, int64_t ns)
{
    Sample *sample = ARRAY_PUSH(arena, &thread->samples);
    sample->ns = thread->end_ns += ns;
    return sample;
}

/* The kernel tells of 40 ms in the run queue only once they are over. */
static void late_queue_time_goes_back_to_where_it_passed(void **state)
{
    (void)state;
    Arena arena = {0};
    SampledThread thread = {0};
    for (int i = 0; i < 8; i++)
        add(&arena, &thread, 5 * MILLISECOND);
    Sample *last = add(&arena, &thread, 5 * MILLISECOND);
    *last = (Sample){last->ns, 5 * MILLISECOND, 0, 40 * MILLISECOND, .stack = &stacks[0]};
    const Observations *observations = observer(&arena, &thread);
    assert_int_equal(queued_ns_of(observations), 40 * MILLISECOND);
    assert_int_equal(time_of(observations, PHASE_COMPUTE, "fill"), 5 * MILLISECOND);
    arena_free(&arena);
}

static void a_long_system_call_is_not_blamed_on_the_function_before_it(void **state)
{
    (void)state;
    Arena arena = {0};
    SampledThread thread = {0};
    for (int i = 0; i < 62; i++) {
        Sample *sample = add(&arena, &thread, 5 * MILLISECOND);
        sample->cpu_ns = 5 * MILLISECOND;
        sample->stack = i == 0 ? &stacks[0] : i == 61 ? &stacks[1] : NULL;
        sample->system_ns = sample->stack ? 0 : sample->cpu_ns;
    }
    const Observations *observations = observer(&arena, &thread);
    assert_int_equal(time_of(observations, PHASE_KERNEL, "main"), 300 * MILLISECOND);
    assert_int_equal(time_of(observations, PHASE_COMPUTE, "fill"), 5 * MILLISECOND);
    arena_free(&arena);
}

static void time_that_a_hypervisor_took_is_not_blamed_on_the_next_sleep(void **state)
{
    (void)state;
    static const SampledTarget sleep = {CAUSE_SLEEP, 0, "nanosleep", "", "", "", ""};
    Arena arena = {0};
    SampledThread thread = {0};
    for (int i = 0; i < 4; i++) {
        Sample *sample = add(&arena, &thread, (i == 1 ? 45 : 5) * MILLISECOND);
        *sample = (Sample){sample->ns, 5 * MILLISECOND, .stack = &stacks[0]};
    }
    Sample *last = add(&arena, &thread, 100 * MILLISECOND);
    *last = (Sample){last->ns, .stack = &stacks[1], .target = &sleep};
    assert_int_equal(time_of(observer(&arena, &thread), PHASE_BLOCKED, "touch"), 100 * MILLISECOND);
    arena_free(&arena);
}

static int64_t below(unsigned *seed, int64_t limit)
{
    return rand_r(seed) % limit;
}

static void any_samples_give_observations_that_fill_the_life_of_the_thread(void **state)
{
    (void)state;
    SampledTarget targets[CAUSE_COUNT];
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        targets[cause] = (SampledTarget){cause, 0, "", cause % 2 ? "/data" : "", "", "", ""};
    for (unsigned round = 1; round <= 300; round++) {
        Arena arena = {0};
        SampledThread thread = {0};
        unsigned seed = round;
        int64_t queue_ns = 0, now_ns = 0;
        for (int64_t left = below(&seed, 80); left > 0; left--) {
            Sample *sample = add(&arena, &thread, below(&seed, 9) * MILLISECOND);
            sample->cpu_ns = below(&seed, 5) * MILLISECOND;
            sample->system_ns = below(&seed, 4) ? 0 : 10 * MILLISECOND;
            queue_ns += sample->queue_ns = below(&seed, 8) ? 0 : below(&seed, 30) * MILLISECOND;
            sample->read_bytes = below(&seed, 1 << 24);
            sample->stack = below(&seed, 2) ? &stacks[below(&seed, 2)] : NULL;
            sample->target =
                below(&seed, round % 9 + 1) ? NULL : &targets[below(&seed, CAUSE_COUNT)];
        }
        const Observations *observations = observer(&arena, &thread);
        ARRAY_EACH (each, observations) {
            assert_int_equal(each->start_ns, now_ns);
            assert_true(each->end_ns > now_ns);
            assert_int_equal(each->target != NULL,
                             each->phase == PHASE_READ || each->phase == PHASE_BLOCKED);
            now_ns = each->end_ns;
        }
        assert_int_equal(now_ns, thread.end_ns);
        assert_true(queued_ns_of(observations) <= queue_ns);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_queue_time_goes_back_to_where_it_passed),
        cmocka_unit_test(a_long_system_call_is_not_blamed_on_the_function_before_it),
        cmocka_unit_test(time_that_a_hypervisor_took_is_not_blamed_on_the_next_sleep),
        cmocka_unit_test(any_samples_give_observations_that_fill_the_life_of_the_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
