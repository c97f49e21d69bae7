/* Where the wait ends, and its stages, on synthetic recordings. */
#include "unit/unit.h"

#include "base/text.h"
#include "findings/job/findings.h"
#include "unit/synthetic.h"
#include "view/stages.h"

static Arena arena;
static Synthetic recording;

static int reset(void **state)
{
    (void)state;
    arena_free(&arena);
    recording = (Synthetic){.arena = &arena};
    return 0;
}

static SyntheticProcess *at_main(SyntheticProcess *process)
{
    synthetic_constructors(process, "/lib/libsolver.so", 100);
    synthetic_mark(process, MARK_MAIN);
    return process;
}

static SyntheticProcess *command(void)
{
    return at_main(synthetic_command(&recording, "/home/app", 0));
}

static SyntheticProcess *python(void)
{
    SyntheticProcess *process = at_main(synthetic_command(&recording, "/env/bin/python3", 0));
    synthetic_import(process, "numpy", 400);
    return process;
}

static const Wait *finish(SyntheticProcess *process, const char *until)
{
    synthetic_exit(process);
    return synthetic_load(&recording, until, NULL)->wait;
}

#define ASSERT_END(wait, end_kind, ms)             \
    (assert_int_equal((wait)->end.kind, end_kind), \
     assert_int_equal((wait)->total_ns, (ms)*MILLISECOND))

/* "0 loading|100 read_mesh|-2100 steady work": each stage's start in ms, with "-" if not counted.
 */
static const char *stages_of(const Wait *wait)
{
    Strings rows = {0};
    ARRAY_EACH (stage, &wait->stages)
        *ARRAY_PUSH(&arena, &rows) =
            arena_printf(&arena, "%s%lld %s", stage->in_wait ? "" : "-",
                         (long long)((stage->start_ns - wait->start_ns) / MILLISECOND),
                         view_stage_name(&arena, wait, stage));
    return text_join(&arena, &rows, "|");
}

static void the_last_loop_is_steady_work_however_long_it_runs(void **state)
{
    for (int64_t ms = 500; ms <= 50000; ms *= 10) {
        reset(state);
        SyntheticProcess *process = command();
        synthetic_loop(process, "main;mesh;split", "main;mesh;number", 2000);
        synthetic_loop(process, "main;run;force", "main;run;move", ms);
        const Wait *wait = finish(process, NULL);
        ASSERT_END(wait, END_STEADY, 2120);
        assert_int_equal(wait->steady.sign, SIGN_TURNS);
        assert_string_equal(stages_of(wait),
                            "0 constructors in libsolver.so|100 mesh|-2120 steady work: run");
    }
}

static void a_loop_is_seen_though_one_function_fills_its_passes(void **state)
{
    (void)state;
    const char *brief[] = {"main;run;move", "main;run;exchange", "main;run;measure"};
    SyntheticProcess *process = command();
    synthetic_compute(process, "main;mesh", 1000);
    for (size_t pass = 0; pass < 12; pass++) {
        synthetic_compute(process, "main;run;force", 150);
        synthetic_compute(process, brief[pass % COUNT_OF(brief)], 5);
    }
    ASSERT_END(finish(process, NULL), END_STEADY, 1255);
}

static void with_no_sign_the_whole_run_is_the_wait(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_compute(process, "main;distance", 1000);
    synthetic_block(process, "main;fetch", CAUSE_SOCKET, "192.0.2.1:443", 5000);
    ASSERT_END(finish(process, NULL), END_EXIT, 6100);
}

static void a_loop_that_is_named_as_set_up_is_never_steady(void **state)
{
    const char *names[] = {"read_mesh", "KSPSetUp", "fftw_mkplan", "Model::initialize",
                           "loadWeights"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        reset(state);
        SyntheticProcess *process = command();
        synthetic_loop(process, arena_printf(&arena, "main;%s;split", names[i]),
                       arena_printf(&arena, "main;%s;number", names[i]), 3000);
        ASSERT_END(finish(process, NULL), END_EXIT, 3100);
    }
}

static void a_loop_that_other_work_follows_is_not_steady(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_loop(process, "main;mesh;split", "main;mesh;number", 3000);
    synthetic_compute(process, "main;factor", 1000);
    ASSERT_END(finish(process, NULL), END_EXIT, 4100);
}

static void output_and_clean_up_may_follow_steady_work(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_loop(process, "main;force", "main;move", 1000);
    synthetic_loop(process, "main;write_results;format", "main;write_results;pack", 2000);
    const Wait *wait = finish(process, NULL);
    ASSERT_END(wait, END_STEADY, 120);
    assert_non_null(strstr(stages_of(wait), "|-1100 write_results"));
}

static void a_checkpoint_does_not_begin_the_work_again(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    for (int part = 0; part < 3; part++) {
        synthetic_compute(process, part ? "main;run;balance" : "main;run;mesh", 1500);
        synthetic_loop(process, "main;run;force", "main;run;move", 2000);
    }
    ASSERT_END(finish(process, NULL), END_STEADY, 1620);
}

static void the_first_epoch_is_not_all_start(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    for (int epoch = 0; epoch < 6; epoch++) {
        synthetic_loop(process, "main;pass;forward", "main;pass;backward", 2000);
        synthetic_compute(process, "main;measure", 500);
    }
    ASSERT_END(finish(process, NULL), END_STEADY, 120);
}

static void stale_frames_make_no_loop(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_compute(process, "main;upload", 400);
    for (int i = 0; i < 5; i++) {
        synthetic_compute(process, "main;distance", 1000);
        synthetic_compute(process, "main;upload", SYNTHETIC_PERIOD_MS);
    }
    ASSERT_END(finish(process, NULL), END_EXIT, 5525);
}

static void a_loop_inside_a_package_needs_a_name_for_work(void **state)
{
    SyntheticProcess *process = python();
    synthetic_loop(process, "a.py!<module>:3;lib/b.py!open;lib/b.py!scan",
                   "a.py!<module>:3;lib/b.py!open;lib/b.py!pack", 2000);
    ASSERT_END(finish(process, NULL), END_EXIT, 2500);
    reset(state);
    process = python();
    synthetic_loop(process, "a.py!<module>:3;lib/b.py!fit;lib/b.py!scan",
                   "a.py!<module>:3;lib/b.py!fit;lib/b.py!pack", 2000);
    ASSERT_END(finish(process, NULL), END_STEADY, 520);
}

static void the_lines_of_one_function_make_no_loop(void **state)
{
    (void)state;
    SyntheticProcess *process = python();
    synthetic_loop(process, "a.py!<module>:9;a.py!fill:3", "a.py!<module>:9;a.py!fill:4", 2000);
    ASSERT_END(finish(process, NULL), END_EXIT, 2500);
}

static void launches_show_steady_work_with_no_samples(void **state)
{
    for (int64_t ms = 200; ms <= 20000; ms *= 10) {
        reset(state);
        SyntheticProcess *process = at_main(synthetic_preloaded(&recording, "/home/app", 0));
        synthetic_call(process, "cuMemcpyHtoD", API_DRIVER, ROLE_UPLOAD, 50);
        synthetic_launches(process, "fill", 200, 100);
        synthetic_compute(process, NULL, 3000);
        synthetic_launches(process, "step", 10 * ms, ms);
        const Wait *wait = finish(process, NULL);
        ASSERT_END(wait, END_STEADY, 3250);
        assert_int_equal(wait->steady.sign, SIGN_LAUNCHES);
    }
}

static void a_pause_ends_a_burst_of_the_same_kernel(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_launches(process, "step", 200, 100);
    synthetic_compute(process, "main;index", 3000);
    synthetic_launches(process, "step", 2000, 1000);
    ASSERT_END(finish(process, NULL), END_STEADY, 3200);
}

static void a_burst_of_launches_before_a_hang_is_not_steady(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_launches(process, "fill", 200, 300);
    synthetic_block(process, "main;fetch", CAUSE_SOCKET, "192.0.2.1:443", 5000);
    ASSERT_END(finish(process, NULL), END_EXIT, 5400);
}

static void a_few_launches_are_not_steady(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_launches(process, "step", 4, 40);
    ASSERT_END(finish(process, NULL), END_EXIT, 140);
}

static void each_owner_has_its_own_share_and_the_largest_is_not_cudas_floor(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_call(process, "cuCtxCreate", API_DRIVER, ROLE_CONTEXT, 400);
    const char *names[] = {"distance", "colour", "number", "split", "order", "weigh", "bin", "tag"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        synthetic_compute(process, arena_printf(&arena, "main;%s", names[i]), 40);
    const Wait *wait = finish(process, NULL);
    size_t found = 0;
    ARRAY_EACH (share, &wait->tally.shares)
        found += share->phase == PHASE_COMPUTE && share->ns == 40 * MILLISECOND;
    assert_int_equal(found, COUNT_OF(names));
    Lump largest = verdict_of(wait, NULL, &(Findings){0}).largest;
    assert_int_equal(largest.top->phase, PHASE_COMPUTE);
    assert_int_equal(largest.ns, 320 * MILLISECOND);
}

static void pauses_that_come_again_are_part_of_the_work(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    for (int epoch = 0; epoch < 5; epoch++) {
        synthetic_block(process, "main;next_batch", CAUSE_PIPE, "", 2000);
        synthetic_launches(process, "step", 300, 200);
    }
    ASSERT_END(finish(process, NULL), END_STEADY, 2100);
}

static void a_server_is_ready_when_it_listens_and_idles(void **state)
{
    for (int listens = 0; listens < 2; listens++) {
        reset(state);
        SyntheticProcess *process = command();
        synthetic_compute(process, "main;tables", 2000);
        if (listens)
            synthetic_mark(process, MARK_LISTEN);
        synthetic_block(process, "main;serve", CAUSE_POLL, "", 3000);
        const Wait *wait = finish(process, NULL);
        ASSERT_END(wait, listens ? END_STEADY : END_EXIT, listens ? 2100 : 5100);
    }
}

static void until_moves_the_end_and_the_stages_still_cover_the_run(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_compute(process, "main;mesh", 1000);
    synthetic_compute(process, "main;Solver::factor", 2000);
    const Wait *wait = finish(process, "function:factor");
    ASSERT_END(wait, END_FUNCTION, 1100 + SYNTHETIC_PERIOD_MS);
    assert_string_equal(stages_of(wait),
                        "0 constructors in libsolver.so|100 mesh|-1105 Solver::factor");
    ASSERT_END(synthetic_load(&recording, "main", NULL)->wait, END_MAIN, 100);
    ASSERT_END(synthetic_load(&recording, "1.5s", NULL)->wait, END_TIME, 1500);
    wait = synthetic_load(&recording, "function:absent", NULL)->wait;
    ASSERT_END(wait, END_EXIT, 3100);
    assert_non_null(strstr(wait->notes.items[0], "was never seen"));
}

static void time_spread_over_functions_is_blamed_on_the_call_that_holds_them(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_loop(process, "main;read_mesh;split", "main;read_mesh;number", 3000);
    synthetic_compute(process, "main;prepare;factor", 2000);
    synthetic_exit(process);
    Findings findings = run_findings(&arena, synthetic_load(&recording, NULL, NULL), 0);
    assert_string_equal(findings.items[0].owner.name, "read_mesh");
    assert_int_equal(findings.items[0].cost_ns, 3 * SECOND);
    assert_string_equal(findings.items[1].owner.name, "factor");
    assert_int_equal(findings.items[1].cost_ns, 2 * SECOND);
}

static void a_package_that_was_seen_at_work_gets_no_advice_to_drop_it(void **state)
{
    const char *stacks[] = {"job.py!<module>:3", "job.py!<module>:3;numpy/linalg.py!svd"};
    for (size_t is_used = 0; is_used < COUNT_OF(stacks); is_used++) {
        reset(state);
        SyntheticProcess *process = python();
        synthetic_compute(process, stacks[is_used], 20);
        synthetic_exit(process);
        Findings findings = run_findings(&arena, synthetic_load(&recording, NULL, NULL), 0);
        assert_int_equal(findings.items[0].id, FINDING_PYTHON_IMPORT);
        assert_int_equal(findings.items[0].saves_nothing, is_used);
    }
}

static void what_a_launcher_usually_computes_is_no_finding(void **state)
{
    (void)state;
    SyntheticProcess *launcher = synthetic_command(&recording, "/usr/bin/mpirun", 0);
    synthetic_mark(launcher, MARK_MAIN);
    for (int part = 0; part < 4; part++)
        synthetic_compute(launcher, arena_printf(&arena, "main;topology;libpart%d.so!probe", part),
                          35);
    SyntheticProcess *program = synthetic_child(launcher, "/home/app");
    synthetic_mark(program, MARK_MAIN);
    synthetic_call(program, "cuInit", API_DRIVER, ROLE_INIT, 20);
    synthetic_exit(program);
    synthetic_wait_for(launcher, program);
    synthetic_exit(launcher);
    Findings findings = run_findings(&arena, synthetic_load(&recording, NULL, NULL), 0);
    ARRAY_EACH (finding, &findings)
        assert_int_not_equal(finding->id, FINDING_HOST_COMPUTE);
}

static void on_a_busy_machine_the_cause_still_leads(void **state)
{
    (void)state;
    SyntheticProcess *process = command();
    synthetic_starve(process, "main;distance", 5000);
    synthetic_exit(process);
    const Run *run = synthetic_load(&recording, NULL, NULL);
    Findings findings = run_findings(&arena, run, 0);
    Verdict verdict = verdict_of(run->wait, NULL, &findings);
    assert_int_equal(run->wait->tally.queued_ns, 4 * SECOND);
    assert_string_equal(verdict.finding->owner.name, "distance");
    assert_int_equal(verdict.finding->cost_ns, 5 * SECOND);
    assert_true(verdict.machine_is_busy);
}

static void a_start_that_is_all_cudas_floor_has_nothing_to_fix(void **state)
{
    for (int64_t own_ms = 0; own_ms <= 3000; own_ms += 3000) {
        reset(state);
        SyntheticProcess *process = synthetic_preloaded(&recording, "/home/app", 0);
        synthetic_mark(process, MARK_MAIN);
        synthetic_call(process, "cuInit", API_DRIVER, ROLE_INIT, 100);
        synthetic_call(process, "cuCtxCreate", API_DRIVER, ROLE_CONTEXT, 150);
        synthetic_compute(process, NULL, own_ms);
        synthetic_launches(process, "step", 2000, 500);
        const Wait *wait = finish(process, NULL);
        assert_int_equal(verdict_of(wait, NULL, &(Findings){0}).kind,
                         own_ms ? VERDICT_UNEXPLAINED : VERDICT_NOTHING);
    }
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, reset, reset)
    const struct CMUnitTest tests[] = {
        TEST(the_last_loop_is_steady_work_however_long_it_runs),
        TEST(a_loop_is_seen_though_one_function_fills_its_passes),
        TEST(with_no_sign_the_whole_run_is_the_wait),
        TEST(a_loop_that_is_named_as_set_up_is_never_steady),
        TEST(a_loop_that_other_work_follows_is_not_steady),
        TEST(output_and_clean_up_may_follow_steady_work),
        TEST(a_checkpoint_does_not_begin_the_work_again),
        TEST(the_first_epoch_is_not_all_start),
        TEST(stale_frames_make_no_loop),
        TEST(a_loop_inside_a_package_needs_a_name_for_work),
        TEST(the_lines_of_one_function_make_no_loop),
        TEST(launches_show_steady_work_with_no_samples),
        TEST(a_pause_ends_a_burst_of_the_same_kernel),
        TEST(a_burst_of_launches_before_a_hang_is_not_steady),
        TEST(a_few_launches_are_not_steady),
        TEST(each_owner_has_its_own_share_and_the_largest_is_not_cudas_floor),
        TEST(pauses_that_come_again_are_part_of_the_work),
        TEST(a_server_is_ready_when_it_listens_and_idles),
        TEST(until_moves_the_end_and_the_stages_still_cover_the_run),
        TEST(time_spread_over_functions_is_blamed_on_the_call_that_holds_them),
        TEST(a_package_that_was_seen_at_work_gets_no_advice_to_drop_it),
        TEST(what_a_launcher_usually_computes_is_no_finding),
        TEST(on_a_busy_machine_the_cause_still_leads),
        TEST(a_start_that_is_all_cudas_floor_has_nothing_to_fix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
