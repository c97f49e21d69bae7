/* Whom a wait is followed to, on synthetic recordings. */
#include "unit/unit.h"

#include "base/text.h"
#include "findings/job/findings.h"
#include "model/samples/sampled.h"
#include "model/samples/yielding.h"
#include "unit/synthetic.h"

enum {
    RANKS = 4,
    TURNS = 8
};

static Arena arena;
static Synthetic recording;

static int reset(void **state)
{
    (void)state;
    arena_free(&arena);
    recording = (Synthetic){.arena = &arena};
    return 0;
}

static const Finding *finding_of(const Run *run, const char *owner)
{
    Findings findings = run_findings(&arena, run, SIZE_MAX);
    ARRAY_EACH (finding, &findings)
        if (text_equal(finding_owner(finding).name, owner))
            return finding;
    fail_msg("no finding on %s", owner);
    return NULL;
}

static void each_stage_goes_to_the_rank_that_is_late_in_it(void **state)
{
    for (int64_t first = 0; first < RANKS; first++) {
        int64_t second = (first + 1) % RANKS;
        reset(state);
        for (int64_t rank = 0; rank < RANKS; rank++) {
            SyntheticProcess *process = synthetic_command(&recording, "/home/app", 0);
            synthetic_rank(process, rank, RANKS);
            synthetic_mark(process, MARK_MAIN);
            synthetic_compute(process, rank == first ? "main;mesh" : "main;libmpi.so.40!MPI_Bcast",
                              3000);
            synthetic_compute(
                process, rank == second ? "main;factor" : "main;libmpi.so.40!MPI_Barrier", 2000);
            synthetic_exit(process);
        }
        const Run *run = synthetic_load(&recording, NULL, NULL);
        const Finding *mesh = finding_of(run, "mesh"), *factor = finding_of(run, "factor");
        assert_int_equal(mesh->rank, first);
        assert_string_equal(mesh->others_in, "MPI_Bcast");
        assert_in_range(mesh->cost_ns / MILLISECOND, 2990, 3010);
        assert_int_equal(factor->rank, second);
        assert_string_equal(factor->others_in, "MPI_Barrier");
        assert_in_range(factor->cost_ns / MILLISECOND, 1990, 2010);
    }
}

static void a_ranks_wait_for_a_server_does_not_pass_to_a_busy_rank(void **state)
{
    (void)state;
    for (int64_t rank = 0; rank < 2; rank++) {
        SyntheticProcess *process = synthetic_command(&recording, "/home/app", 0);
        synthetic_rank(process, rank, 2);
        synthetic_mark(process, MARK_MAIN);
        if (rank)
            synthetic_compute(process, "main;mesh", 2900);
        else
            synthetic_block(process, "main;fetch", CAUSE_SOCKET, "192.0.2.1:443", 3000);
        synthetic_exit(process);
    }
    const Run *run = synthetic_load(&recording, NULL, NULL);
    assert_in_range(tally_phase_ns(&run->wait->tally, PHASE_BLOCKED) / MILLISECOND, 2990, 3010);
}

/* The milliseconds of its parent's two seconds in that call that go to a child that imports. */
static int64_t childs_ms(Cause cause, const char *peer, int64_t import_ms)
{
    reset(NULL);
    SyntheticProcess *parent = synthetic_command(&recording, "/home/app", 0);
    synthetic_mark(parent, MARK_MAIN);
    SyntheticProcess *child = synthetic_child(parent, "/home/helper");
    synthetic_mark(child, MARK_MAIN);
    synthetic_import(child, "torch", import_ms);
    synthetic_block(parent, "main;fetch", cause, peer, 2000);
    synthetic_compute(parent, "main;solve", 500);
    synthetic_exit(parent);
    const Run *run = synthetic_load(&recording, NULL, NULL);
    return tally_phase_ns(&run->wait->tally, PHASE_CHILD) / MILLISECOND;
}

static void a_child_has_a_wait_on_a_socket_only_if_it_could_have_answered(void **state)
{
    (void)state;
    assert_in_range(childs_ms(CAUSE_PIPE, "", 1000), 990, 1010);
    assert_in_range(childs_ms(CAUSE_SOCKET, "127.0.0.1:8000", 1990), 1980, 2000);
    assert_int_equal(childs_ms(CAUSE_SOCKET, "127.0.0.1:8000", 1000), 0);
    assert_int_equal(childs_ms(CAUSE_SOCKET, "192.0.2.1:443", 1990), 0);
}

/* The phase that a rank gets which queues for 200 ms, and then runs for so long, in turn. */
static Phase phase_with_turns_of(int64_t turn_ns)
{
    const Node rank = {.rank = 1, .progress = PROGRESS_CALL};
    const Observation observation = {.phase = PHASE_COMPUTE};
    Moments moments = {0};
    for (int64_t i = 0, now_ns = 0; i < 2 * (int64_t)TURNS; i++) {
        int64_t ns = i % 2 ? turn_ns : 200 * (int64_t)MILLISECOND;
        *ARRAY_PUSH(&arena, &moments) = (Moment){now_ns,
                                                 now_ns + ns,
                                                 &rank,
                                                 .phase = PHASE_COMPUTE,
                                                 .observation = &observation,
                                                 .queued_ns = i % 2 ? 0 : ns};
        now_ns += ns;
    }
    yielding_mark(&moments);
    return moments.items->phase;
}

static void a_rank_that_yields_is_waiting_and_one_that_is_starved_is_not(void **state)
{
    (void)state;
    assert_int_equal(phase_with_turns_of(20 * (int64_t)MICROSECOND), PHASE_RANK_WAIT);
    assert_int_equal(phase_with_turns_of(MILLISECOND), PHASE_COMPUTE);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, reset, reset)
    const struct CMUnitTest tests[] = {
        TEST(each_stage_goes_to_the_rank_that_is_late_in_it),
        TEST(a_ranks_wait_for_a_server_does_not_pass_to_a_busy_rank),
        TEST(a_child_has_a_wait_on_a_socket_only_if_it_could_have_answered),
        TEST(a_rank_that_yields_is_waiting_and_one_that_is_starved_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
