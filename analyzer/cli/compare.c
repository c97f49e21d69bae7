#include "view/compare.h"

#include "base/text.h"
#include "cli/output.h"
#include "model/files.h"
#include "model/run.h"
#include "rules/rules.h"

static bool has_finding(const Findings *findings, const Finding *wanted)
{
    ARRAY_EACH (finding, findings)
        if (text_equal(finding->id, wanted->id) && finding->cost_ns > wanted->cost_ns / 2 &&
            text_equal(text_basename(finding->library ? finding->library : ""),
                       text_basename(wanted->library ? wanted->library : "")))
            return true;
    return false;
}

/* What is wrong with the slower side, and not with the other. */
static Findings findings_of_slower(Arena *arena, const Comparison *comparison)
{
    Findings only = {0};
    if (comparison->verdict != VERDICT_SLOWER && comparison->verdict != VERDICT_FASTER)
        return only;
    bool is_b = comparison->verdict == VERDICT_SLOWER;
    Findings slower = rules_apply(arena, is_b ? comparison->b : comparison->a);
    Findings quicker = rules_apply(arena, is_b ? comparison->a : comparison->b);
    ARRAY_EACH (finding, &slower)
        if (!has_finding(&quicker, finding))
            *ARRAY_PUSH(arena, &only) = *finding;
    return only;
}

static int run_compare(Arena *arena, const Arguments *arguments, Error *error)
{
    if (arguments->operands.count != 2) {
        error_set(error,
                  "compare takes two recordings, and was given %zu; see 'firstcall compare --help'",
                  arguments->operands.count);
        return EXIT_TROUBLE;
    }
    Output output;
    Run runs[2];
    if (!output_choose(arena, arguments, &output, error))
        return EXIT_TROUBLE;
    for (size_t side = 0; side < COUNT_OF(runs); side++) {
        if (!run_load(arena, arguments->operands.items[side], &runs[side], error))
            return EXIT_TROUBLE;
        files_attach(arena, runs[side].subject);
    }
    Comparison comparison = comparison_make(arena, runs[0].subject, runs[1].subject);
    for (size_t side = 0; side < COUNT_OF(runs); side++)
        ARRAY_EACH (note, &runs[side].notes)
            *ARRAY_PUSH(arena, &comparison.notes) =
                arena_printf(arena, "%c: %s", "AB"[side], *note);
    Findings findings = findings_of_slower(arena, &comparison);
    Document document = output_document(arena, arguments, &output);
    view_comparison(&document, &comparison, &findings);
    return output_write(&output, &document, error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}

static const Option options[] = {
    OPTION_FORMAT("text (the default) or json"),
    OPTION_OUTPUT,
    {0},
};

const Command command_compare = {
    .name = "compare",
    .summary = "say where the difference between two start-ups went",
    .usage = "[OPTION]... DIR_A DIR_B",
    .description =
        "Lines two recordings up by phase and library, and says whether the dynamic loader is to\n"
        "blame. A is the baseline: for a static against a dynamic link, give the static one first.",
    .options = options,
    .run = run_compare,
};
