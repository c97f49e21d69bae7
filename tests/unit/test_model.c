/* What must hold of any recording, on seeded random ones; and the choice of subject. */
#include "unit/unit.h"

#include "base/text.h"
#include "cli/report.h"
#include "findings/job/findings.h"
#include "findings/rules.h"
#include "render/render.h"
#include "unit/synthetic.h"

enum {
    ROUNDS = 60
};

static Arena arena;
static Synthetic recording;
static unsigned seed;

static int reset(void **state)
{
    (void)state;
    arena_free(&arena);
    recording = (Synthetic){.arena = &arena};
    return 0;
}

static int64_t random_below(int64_t limit)
{
    return figure_share(limit, rand_r(&seed), (int64_t)RAND_MAX + 1);
}

/* NOLINTNEXTLINE(misc-no-recursion): a child starts none of its own */
static void live(SyntheticProcess *process, bool may_spawn)
{
    for (int64_t count = random_below(4); count--;)
        synthetic_constructors(process, arena_printf(&arena, "/lib/libpart%d.so", (int)count),
                               1 + random_below(400));
    synthetic_mark(process, MARK_MAIN);
    for (int64_t count = 1 + random_below(8); count--;) {
        int64_t ms = 10 * (1 + random_below(100)), kind = random_below(may_spawn ? 9 : 8);
        if (kind == 0)
            synthetic_compute(process, "main;mesh", ms);
        else if (kind == 1)
            synthetic_starve(process, "main;factor", ms);
        else if (kind == 2)
            synthetic_block(process, "main;fetch", CAUSE_SOCKET, "192.0.2.1:443", ms);
        else if (kind == 3)
            synthetic_loop(process, "main;run;force", "main;run;libmpi.so.40!MPI_Allreduce", ms);
        else if (kind == 4)
            synthetic_compute(process, "main;libmpi.so.40!MPI_Bcast", ms);
        else if (kind == 5)
            synthetic_import(process, ms % 20 ? "torch" : "numpy", ms);
        else if (kind == 6)
            synthetic_call(process, "cuInit", API_DRIVER, ROLE_INIT, ms);
        else if (kind == 7 && may_spawn)
            synthetic_launches(process, "step", ms, ms);
        if (kind == 8) {
            SyntheticProcess *child = synthetic_child(process, "/usr/bin/ptxas");
            live(child, false);
            synthetic_wait_for(process, child);
        }
    }
    synthetic_exit(process);
}

/* One program, or with `ranks` a job: under mpirun, each rank under its own launcher, or preloaded.
 */
static Run *random_run(unsigned round, int64_t ranks)
{
    reset(NULL);
    seed = round;
    SyntheticProcess *launcher = NULL, *last = NULL;
    if (round % 3 == 0) {
        launcher = synthetic_command(&recording, ranks ? "/usr/bin/mpirun" : "/bin/bash", 0);
        synthetic_mark(launcher, MARK_MAIN);
    }
    for (int64_t rank = 0; rank < larger(ranks, 1); rank++) {
        if (launcher)
            synthetic_compute(launcher, "main;start", 20);
        SyntheticProcess *process =
            launcher ? synthetic_child(launcher, "/home/app")
                     : (round % 3 == 1 ? synthetic_command : synthetic_preloaded)(
                           &recording, "/home/app", random_below(50));
        if (ranks)
            synthetic_rank(process, rank, ranks);
        live(process, true);
        last = !last || process->now_ns > last->now_ns ? process : last;
    }
    if (launcher) {
        synthetic_wait_for(launcher, last);
        synthetic_exit(launcher);
    }
    return synthetic_load(&recording, NULL, NULL);
}

static void assert_adds_up(const Tally *tally, int64_t total_ns)
{
    int64_t shares_ns = 0, phases_ns = 0;
    ARRAY_EACH (share, &tally->shares) {
        assert_in_range(share->queued_ns, 0, share->ns);
        assert_in_range(share->estimated_ns, 0, share->ns);
        assert_true(!share->parts || share->parts->total_ns <= share->ns);
        shares_ns += share->ns;
    }
    ARRAY_EACH (share, &tally->phases)
        phases_ns += share->ns;
    assert_int_equal(shares_ns, total_ns);
    assert_int_equal(phases_ns, total_ns);
}

static void shares_add_up_to_the_wait_and_stages_to_the_run(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 2 * ROUNDS; round++) {
        const Wait *wait = random_run(round, round % 2 ? 3 : 0)->wait;
        assert_adds_up(&wait->tally, wait->total_ns);
        assert_adds_up(&wait->later, wait->run_end_ns - wait->end_ns);
        int64_t now_ns = wait->start_ns;
        ARRAY_EACH (stage, &wait->stages) {
            assert_int_equal(stage->start_ns, now_ns);
            assert_true(stage->in_wait ? stage->end_ns <= wait->end_ns
                                       : stage->start_ns >= wait->end_ns);
            assert_adds_up(&stage->tally, stage->end_ns - stage->start_ns);
            now_ns = stage->end_ns;
        }
        assert_int_equal(now_ns, wait->run_end_ns);
    }
}

static void findings_claim_no_moment_twice(void **state)
{
    (void)state;
    size_t count = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        const Wait *wait = random_run(round, 0)->wait;
        Review review = review_start(&arena, &arena, wait, wait->start_ns);
        Findings findings = rules_finish(&review);
        int64_t taken_ns = 0, in_wait_ns = 0;
        for (size_t i = 0; i < wait->run.count; i++) {
            const Moment *moment = &wait->run.items[i];
            assert_in_range(review.ledger[i].left_ns, 0, moment_ns(moment));
            taken_ns += moment_ns(moment) - review.ledger[i].left_ns;
            in_wait_ns +=
                i < wait->moments.count ? moment_ns(moment) - review.ledger[i].left_ns : 0;
        }
        ARRAY_EACH (finding, &findings) {
            taken_ns -= finding->cost_ns;
            in_wait_ns -= finding->wait_ns;
        }
        assert_int_equal(taken_ns, 0);
        assert_int_equal(in_wait_ns, 0);
        count += findings.count;
    }
    assert_true(count > ROUNDS);
}

static void a_jobs_figure_for_a_rank_is_that_ranks_own(void **state)
{
    (void)state;
    for (unsigned round = 0; round < ROUNDS; round++) {
        const Run *run = random_run(round, 4);
        assert_int_equal(run->job->ranks.count, 4);
        assert_int_equal(run->job->pace_setter->summary->wait->total_ns, run->wait->total_ns);
        ARRAY_EACH (rank, &run->job->ranks) {
            const Wait *own =
                synthetic_load(&recording, NULL, text_count(&arena, rank->number))->wait;
            assert_int_equal(rank->summary->wait->total_ns, own->total_ns);
            for (Phase phase = 0; phase < PHASE_COUNT; phase++)
                assert_int_equal(rank->summary->wait->phase_ns[phase],
                                 tally_phase_ns(&own->tally, phase));
        }
    }
}

static const char *printed(const Run *run, void (*print)(const Document *, FILE *))
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    Document document = {&arena, .command = "report",
                         .timelines = print == render_html ? json_array() : NULL};
    report_make(&document, run, (ReportOptions){SIZE_MAX, true});
    print(&document, out);
    fclose(out);
    json_decref(document.json);
    json_decref(document.timelines);
    const char *kept = arena_strdup(&arena, text);
    free(text);
    return kept;
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in %.3000s", part, text);
}

/* The cell that follows the name, in the table after the heading. */
static const char *cell_after(const char *text, const char *heading, const char *name)
{
    assert_holds(text, heading);
    assert_holds(strstr(text, heading), name);
    text = strstr(strstr(text, heading), name) + strlen(name);
    return text + strspn(text, " |");
}

static void every_format_gives_the_same_figures(void **state)
{
    (void)state;
    for (unsigned round = 0; round < ROUNDS / 2; round++) {
        const Run *run = random_run(round, 0);
        const Wait *wait = run->wait;
        const char *text = printed(run, render_text), *markdown = printed(run, render_markdown);
        const char *csv = printed(run, render_csv), *page = printed(run, render_html);
        json_t *json = json_loads(printed(run, render_json), 0, NULL),
               *stages = json_object_get(json, "stages");
        assert_int_equal(
            json_integer_value(json_object_get(json_object_get(json, "wait"), "total_ns")),
            wait->total_ns);
        assert_holds(strstr(csv, "\nwait,"),
                     arena_printf(&arena, ",%lld,", (long long)wait->total_ns));
        const Stage *stage = wait->stages.items, *end = stage + wait->stages.count;
        for (size_t i = 0; i < json_array_size(stages); i++, stage++) {
            /* Neighbours with one name are one row. */
            int64_t start_ns = stage->start_ns,
                    end_ns =
                        json_integer_value(json_object_get(json_array_get(stages, i), "end_ns"));
            while (stage + 1 < end && stage->end_ns - wait->start_ns < end_ns)
                stage++;
            assert_int_equal(end_ns, stage->end_ns - wait->start_ns);
            const char *took = text_duration(&arena, stage->end_ns - start_ns);
            assert_holds(csv, arena_printf(&arena, ",%lld,%s", (long long)end_ns,
                                           stage->in_wait ? "true" : "false"));
            assert_holds(text, took);
            assert_holds(markdown, took);
            assert_holds(page, took);
        }
        assert_ptr_equal(stage, end);
        json_decref(json);
        ARRAY_EACH (share, &wait->tally.shares) {
            if (share->phase != PHASE_CONSTRUCTORS || !share_library(share))
                continue;
            const char *took = text_duration(&arena, share->ns);
            assert_true(
                text_starts_with(cell_after(text, "Costliest libraries", share->owner.name), took));
            assert_true(text_starts_with(
                cell_after(markdown, "Costliest libraries", share->owner.name), took));
        }
    }
}

typedef struct {
    const char *exe;
    int64_t ms;
    bool uses_gpu;
} ScriptStep;

/* The name of the subject of a script that runs these in turn. */
static const char *subject_of(const ScriptStep *lines)
{
    reset(NULL);
    SyntheticProcess *script = synthetic_command(&recording, "/bin/bash", 0);
    synthetic_mark(script, MARK_MAIN);
    for (; lines->exe; lines++) {
        SyntheticProcess *child = synthetic_child(script, lines->exe);
        synthetic_mark(child, MARK_MAIN);
        if (lines->uses_gpu)
            synthetic_call(child, "cuMemcpyHtoD", API_DRIVER, ROLE_UPLOAD, 1);
        synthetic_compute(child, "main;work", lines->ms);
        synthetic_exit(child);
        synthetic_wait_for(script, child);
    }
    synthetic_exit(script);
    return synthetic_load(&recording, NULL, NULL)->tree.subject->name;
}

#define SUBJECT_OF(...) subject_of((ScriptStep[]){__VA_ARGS__, {NULL, 0, false}})

static void the_subject_is_the_program_that_the_script_is_for(void **state)
{
    (void)state;
    assert_string_equal(SUBJECT_OF({"/home/prepare", 5000, false}, {"/home/app", 500, true},
                                   {"/home/plot", 9000, false}),
                        "app");
    assert_string_equal(SUBJECT_OF({"/home/first", 500, true}, {"/home/second", 900, true}),
                        "first");
    assert_string_equal(SUBJECT_OF({"/home/query", 300, true}, {"/home/app", 3000, true}), "app");
    assert_string_equal(SUBJECT_OF({"/home/query", 10, true}, {"/home/app", 3000, false}), "app");
    assert_string_equal(SUBJECT_OF({"/home/prepare", 900, false}, {"/home/app", 300, false}),
                        "app");
    assert_string_equal(SUBJECT_OF({"/home/app", 9000, false}, {"/home/tidy", 300, false}), "app");
    assert_string_equal(SUBJECT_OF({"/home/app", 100, false}, {"/usr/bin/zip", 9000, false}),
                        "app");
    assert_string_equal(SUBJECT_OF({"/usr/bin/sleep", 900, false}), "bash");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, reset, reset)
    const struct CMUnitTest tests[] = {
        TEST(shares_add_up_to_the_wait_and_stages_to_the_run),
        TEST(findings_claim_no_moment_twice),
        TEST(a_jobs_figure_for_a_rank_is_that_ranks_own),
        TEST(every_format_gives_the_same_figures),
        TEST(the_subject_is_the_program_that_the_script_is_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
