#include "view/compare.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/repeat.h"

#define USUAL_ALLOWANCE_NS (60 * SECOND)

enum {
    /* A difference is known well enough when its interval is no wider than this much of it. */
    WIDTH_PERCENT = 60
};

/* "A B", or "A... vs B..." */
static bool split_operands(const Strings *operands, Strings *sides, Error *error)
{
    size_t count = operands->count, end_of_a = 1, start_of_b = 1;
    for (size_t i = 1; i + 1 < count; i++)
        if (text_equal(operands->items[i], "vs"))
            start_of_b = (end_of_a = i) + 1;
    if (start_of_b == 1 && count != 2)
        return FAIL(error,
                    "compare takes two recordings, and was given %zu; for several a side, put "
                    "'vs' between the sides; see 'firstcall compare --help'",
                    count);
    sides[0] = (Strings){operands->items, end_of_a, 0};
    sides[1] = (Strings){operands->items + start_of_b, count - start_of_b, 0};
    return true;
}

static bool check_not_programs(Arena *arena, const Strings *operands, Error *error)
{
    ElfFacts facts;
    Error ignored;
    ARRAY_EACH (path, operands)
        if (facts_read_headers(arena, *path, &facts, &ignored))
            return FAIL(error,
                        "%s is a program, not a recording; to run and compare two programs: "
                        "firstcall compare --exec 'A' --exec 'B'",
                        *path);
    return true;
}

static bool compare_stored(Arena *arena, const Arguments *arguments, Experiment *experiment,
                           Error *error)
{
    const char *stray = arguments_get(arguments, "ignore-failure") ? "ignore-failure"
                                                                   : repeat_any_option(arguments);
    if (stray)
        return FAIL(error, "--%s is for commands that compare runs itself, given with --exec",
                    stray);
    Strings paths[2];
    Window window;
    Side *sides = arena_alloc(arena, 2, sizeof *sides);
    if (!window_read(arguments, &window, error) ||
        !check_not_programs(arena, &arguments->operands, error) ||
        !split_operands(&arguments->operands, paths, error) ||
        !side_load(arena, &paths[0], window, &sides[0], error) ||
        !side_load(arena, &paths[1], window, &sides[1], error))
        return false;
    *experiment =
        (Experiment){.comparison = comparison_make(arena, &sides[0], &sides[1], RISK_AT_END)};
    return true;
}

static bool explain(Attempt result, const Benchmark *benchmark, const char *cause, Error *error)
{
    if (result == ATTEMPT_FAILED)
        return FAIL(error, "%s (%.200s) %s%s", benchmark->name, benchmark->side.line, cause,
                    !benchmark->reference.exe && text_starts_with(cause, "exited")
                        ? "; if it always does, add --ignore-failure"
                        : "");
    if (result == ATTEMPT_OUT_OF_TIME)
        return FAIL(error, "the time limit came before each command had a warm-up and a run; "
                           "raise --time-limit, or use --stop-after-startup");
    return result == ATTEMPT_COUNTED || FAIL(error, "%s", cause);
}

static bool run_both(const Session *session, Benchmark *sides, Threshold threshold,
                     Experiment *experiment, Error *error)
{
    for (Benchmark *side = sides; side < sides + 2; side++) {
        Arena scratch = {0};
        Run first;
        Error problem = {""};
        session_progress(session, "warming up %s", side->name);
        Attempt result = benchmark_warm_up(session, side, &scratch, &first, &problem);
        arena_free(&scratch);
        if (!explain(result, side, problem.message, error))
            return false;
    }
    Plan plan = {{threshold, WIDTH_PERCENT, true}, .allowance_ns = USUAL_ALLOWANCE_NS};
    if (known(session->options.limit_ns))
        plan.allowance_ns = session->deadline_ns - clock_now_ns();
    *experiment = (Experiment){.b = &sides[1]};
    return experiments_run(session, &plan, &sides[0], &(Experiments){experiment, 1, 0}, error) &&
           explain(experiment->result, experiment->failed, experiment->failure, error);
}

static bool compare_commands(Arena *arena, const Arguments *arguments, Threshold threshold,
                             Experiment *experiment, Error *error)
{
    const Strings *lines = arguments_all(arguments, "exec");
    if (lines->count != 2 || arguments->operands.count)
        return FAIL(error, "give --exec twice, each with a whole command in quotes, and no "
                           "recording: firstcall compare --exec 'A ARGUMENT' --exec 'B ARGUMENT'");
    Benchmark *sides = arena_alloc(arena, 2, sizeof *sides);
    for (size_t i = 0; i < 2; i++) {
        if (!benchmark_from_line(arena, lines->items[i], &sides[i], error))
            return false;
        sides[i].name = i ? "B" : "A";
        sides[i].folder = i ? "b" : "a";
        sides[i].any_status = arguments_get(arguments, "ignore-failure");
    }
    RepeatOptions options;
    Session session;
    if (!repeat_read_options(arguments, &options, error) ||
        !session_begin(arena, &options, &session, error))
        return false;
    repeat_announce(arena_printf(arena, "each command will run up to %s times",
                                 text_count(arena, (int64_t)options.most_rounds + 1)),
                    &options);
    bool done = run_both(&session, sides, threshold, experiment, error);
    session_end(&session);
    return done;
}

static int run_compare(Arena *arena, const Arguments *arguments, Error *error)
{
    Output output;
    Threshold threshold;
    Experiment experiment;
    if (!output_choose(arena, arguments, &output, error) ||
        !repeat_read_threshold(arguments_get(arguments, "fail-above"), &threshold, error) ||
        !(arguments_get(arguments, "exec")
              ? compare_commands(arena, arguments, threshold, &experiment, error)
              : compare_stored(arena, arguments, &experiment, error)))
        return EXIT_TROUBLE;
    Account account = account_make(arena, &experiment, threshold);
    Document document = output_document(arena, arguments, &output);
    view_comparison(&document, &account);
    if (!output_write(&output, &document, error))
        return EXIT_TROUBLE;
    if (threshold.given && experiment.comparison.ends == ENDS_UNLIKE) {
        error_set(error, "--fail-above cannot judge two waits that end differently; give --until");
        return EXIT_TROUBLE;
    }
    return account.exceeded ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const Option options[] = {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_DETAILS,
    OPTION_KEEP_ARGUMENTS,
    {"fail-above", 0, "LIMIT", "exit with status 1 if B is slower by more than 10%, 200ms, ..."},
    OPTIONS_WINDOW,
    {"exec", 'e', "COMMAND", "run and record COMMAND; give it twice, for A and for B"},
    OPTIONS_REPEAT("about a minute"),
    {"ignore-failure", 'i', NULL,
     "accept a command whose exit status is always the same, if not 0"},
    {0},
};

const Command command_compare = {
    .name = "compare",
    .summary = "say where the difference between two start-ups went",
    .usage = "[OPTION]... DIR_A DIR_B\n"
             "[OPTION]... DIR_A... vs DIR_B...\n"
             "[OPTION]... --exec 'COMMAND_A' --exec 'COMMAND_B'",
    .description =
        "Lines the waits of two commands up by phase and owner, says whether the dynamic loader\n"
        "is to blame, and shows what else differs. A is the baseline: for a static against a\n"
        "dynamic link, give the static one first. With --exec it runs both commands in turns\n"
        "until the answer is clear. A command may begin with NAME=VALUE settings.",
    .options = options,
    .run = run_compare,
};
