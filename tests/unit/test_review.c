/* No time is counted twice: by the ledger under random claims, and by the rules on real recordings
 * whose timelines are bent so that many causes lie on top of each other. */
#include "unit/unit.h"

#include <glob.h>

#include "base/text.h"
#include "findings/rules.h"
#include "load/run.h"
#include "unit/synthetic.h"

enum {
    PIECES = 40
};

static unsigned seed;

static int64_t random_below(int64_t limit)
{
    return figure_share(limit, rand_r(&seed), (int64_t)RAND_MAX + 1);
}

static int64_t length_of(const Piece *piece)
{
    return piece->end_ns - piece->start_ns;
}

static const Wait *wait_of_constructors(Arena *arena, int count, int64_t most_ms)
{
    Synthetic recording = {.arena = arena};
    SyntheticProcess *process = synthetic_preloaded(&recording, "/home/app", 0);
    for (int i = 0; i < count; i++)
        synthetic_constructors(process, "/lib/libpart.so",
                               count > 1 ? 1 + random_below(most_ms) : most_ms);
    synthetic_mark(process, MARK_MAIN);
    synthetic_exit(process);
    return synthetic_load(&recording, count > 1 ? "500ms" : NULL, NULL)->wait;
}

/* What the findings cost is exactly what has gone from the moments, and none is overdrawn. */
static void assert_books_balance(const Review *review)
{
    const Wait *wait = review->wait;
    int64_t gone_ns = 0, cost_ns = 0, wait_ns = 0;
    for (size_t i = 0; i < wait->run.count; i++) {
        const Moment *moment = &wait->run.items[i];
        assert_in_range(review->ledger[i].left_ns, 0, moment_ns(moment));
        gone_ns +=
            moment->phase == PHASE_FIRSTCALL ? 0 : moment_ns(moment) - review->ledger[i].left_ns;
    }
    ARRAY_EACH (finding, &review->findings) {
        assert_in_range(finding->wait_ns, 0, finding->cost_ns);
        cost_ns += finding->cost_ns;
        wait_ns += finding->wait_ns;
    }
    assert_int_equal(cost_ns, gone_ns);
    assert_true(wait_ns <= wait->total_ns);
}

static void overlapping_claims_never_overdraw(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 300; round++) {
        seed = round;
        Arena arena = {0};
        const Wait *wait = wait_of_constructors(&arena, PIECES, 50);
        Review review = review_start(&arena, &arena, wait, wait->start_ns);
        /* All are staked before any is accepted, and some stake a piece twice. */
        Claim claims[8] = {0};
        for (size_t i = 0; i < COUNT_OF(claims) * PIECES; i++)
            claim_part(&review, &claims[i % COUNT_OF(claims)],
                       &wait->subject->timeline.items[random_below(PIECES)],
                       random_below(60 * MILLISECOND));
        for (size_t i = 0; i < COUNT_OF(claims); i++) {
            int64_t limit_ns = random_below(claims[i].ns);
            claim_limit(&claims[i], limit_ns);
            const Finding *finding = review_add(&review, FINDING_RELOCATION, NULL, &claims[i]);
            assert_true(!finding || finding->cost_ns <= limit_ns);
        }
        assert_books_balance(&review);
        arena_free(&arena);
    }
}

static void a_trifle_is_left_for_later_rules(void **state)
{
    (void)state;
    Arena arena = {0};
    const Wait *wait = wait_of_constructors(&arena, 1, 1000);
    const Piece *piece = wait->subject->timeline.items;
    Review review = review_start(&arena, &arena, wait, wait->start_ns);
    Claim trifle = {0}, first = {0}, second = {0};
    claim_part(&review, &trifle, piece, 49 * MILLISECOND);
    assert_null(review_add(&review, FINDING_RELOCATION, NULL, &trifle));
    claim_part(&review, &first, piece, 600 * MILLISECOND);
    assert_int_equal(review_add(&review, FINDING_JIT_CACHE, NULL, &first)->cost_ns,
                     600 * MILLISECOND);
    claim_piece(&review, &second, piece);
    claim_share(&review, &second, piece, FINDING_JIT_CACHE);
    const Finding *finding = review_add(&review, FINDING_PTX_JIT, NULL, &second);
    assert_int_equal(finding->cost_ns, 400 * MILLISECOND);
    assert_int_equal(finding->shared_ns, 600 * MILLISECOND);
    arena_free(&arena);
}

/* Stretches pieces, adds waits and faults, and calls libraries unused. */
static void bend(Node *node)
{
    Process *process = node->process;
    int64_t shift_ns = 0, startup_end_ns = process->startup_end_ns;
    ARRAY_EACH (piece, &process->timeline) {
        int64_t extra_ns = random_below(4) ? 0 : random_below(SECOND);
        process->startup_end_ns += piece->end_ns <= startup_end_ns ? extra_ns : 0;
        piece->start_ns += shift_ns;
        piece->end_ns += shift_ns += extra_ns;
        piece->cpu_ns = random_below(length_of(piece));
        piece->major_faults = random_below(3) ? 0 : random_below(100);
    }
    node->end_ns += shift_ns;
    process->references_known = random_below(2);
    ARRAY_EACH (library, &process->libraries)
        library->unreferenced = process->references_known && random_below(2);
}

static size_t check_recording(const char *path, unsigned round)
{
    Arena arena = {0};
    Run run;
    Error error;
    assert_true(run_load(&arena, path, &run, &error));
    seed = round;
    if (round)
        bend(run.tree.subject);
    const Wait *wait = wait_build(&arena, &run.tree, run.window, &error);
    Review review = review_start(&arena, &arena, wait, wait->start_ns);
    Findings findings = rules_finish(&review);
    assert_books_balance(&review);
    ARRAY_EACH (finding, &findings) {
        assert_true(finding->summary && finding->evidence);
        assert_true(finding == findings.items || finding->cost_ns <= finding[-1].cost_ns);
    }
    arena_free(&arena);
    return findings.count;
}

static void rules_count_no_time_twice(void **state)
{
    (void)state;
    glob_t found;
    assert_int_equal(glob("tests/fixtures/{v1/*,cases/*/*}/", GLOB_BRACE, NULL, &found), 0);
    size_t count = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        for (unsigned round = 0; round < 6; round++)
            count += check_recording(found.gl_pathv[i], round);
    assert_true(count > 6 * found.gl_pathc);
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_claims_never_overdraw),
        cmocka_unit_test(a_trifle_is_left_for_later_rules),
        cmocka_unit_test(rules_count_no_time_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
