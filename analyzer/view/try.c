#include "view/try.h"

#include "base/text.h"
#include "base/values.h"
#include "try/server.h"
#include "view/compare.h"
#include "view/findings.h"
#include "view/stages.h"
#include "view/timeline.h"
#include "view/wait.h"

static int64_t wait_ns(const Side *side)
{
    return side ? side_median(side, MEASURE_WAIT).value : UNKNOWN;
}

static const char *price_of(Arena *arena, const Cure *cure)
{
    return cure->preparation_ns < cure->saved.value
               ? ""
               : arena_printf(arena,
                              " But getting the files ready takes %s, so it pays only if that is "
                              "done once for several starts.",
                              text_duration(arena, cure->preparation_ns));
}

/* "152 ms: start-up went from 153 ms to 986 us". The saving is estimated from pairs of runs, so the
 * two medians are both shown only where they agree with it. */
static const char *saving_of(Arena *arena, const Cure *cure)
{
    int64_t before_ns = wait_ns(cure->as_is), after_ns = wait_ns(cure->cured);
    const char *saved = text_duration(arena, cure->saved.value);
    const char *what = cure->whole_run ? "run" : cure->needs_cold ? "cold start" : "start";
    if (!view_adds_up(after_ns, before_ns, cure->saved.value))
        return arena_printf(arena, "%s of a %s %s", saved, text_duration(arena, before_ns), what);
    return arena_printf(arena, "%s: the %s went from %s to %s", saved, what,
                        text_duration(arena, before_ns), text_duration(arena, after_ns));
}

static const char *headline(Arena *arena, const Trial *trial)
{
    const Cure *advice = trial->advice;
    const char *took = text_duration(arena, wait_ns(trial->as_is));
    switch (trial->verdict) {
    case TRIAL_CURED:
        return arena_printf(
            arena, "%s %s.%s",
            advice == &trial->together
                ? arena_printf(arena, "%zu cures together save", trial->together_count)
                : arena_printf(arena, "The cure for %s saves", cure_name(advice)),
            saving_of(arena, advice), price_of(arena, advice));
    case TRIAL_PREDICTED:
        return arena_printf(
            arena,
            "The first run, on a cold file-system client, took %s; warm repeats take "
            "%s. The cure for %s spares the server %s from each node, and is "
            "predicted to save a cold start up to %s.",
            text_duration(arena, advice->cold_ns), took, cure_name(advice),
            text_counted(arena, advice->lookups_saved, "look-up", "look-ups"),
            text_duration(arena, server_cold_saving_ns(advice)));
    case TRIAL_CACHE_FILLED:
        return arena_printf(arena,
                            "The first run filled a cache (%s), which saves %s. The command keeps "
                            "it already, so see that it outlives the job.",
                            cure_name(trial->filled), saving_of(arena, trial->filled));
    case TRIAL_UNCLEAR:
        return arena_printf(arena,
                            "The cure for %s seems to save %s, but the runs vary too much to be "
                            "sure. Allow more of them, or use a quieter machine.",
                            cure_name(trial->promising), saving_of(arena, trial->promising));
    case TRIAL_NO_GAIN:
        return arena_printf(arena, "Start-up took %s, and no cure was shown to shorten it.", took);
    case TRIAL_NO_CURE:
        return arena_printf(arena, "There is no cure to try. %s",
                            view_wait_lead(arena, trial->as_is->typical.wait,
                                           trial->as_is->typical.job, &trial->report));
    default:
        return arena_printf(arena, "Start-up took %s, and there is nothing to fix.", took);
    }
}

static void set_cure(Arena *arena, json_t *object, const Cure *cure)
{
    static const char *const kinds[CURE_KIND_COUNT] = {"variables", "pre-read", "stage", "stand-in",
                                                       "image"};
    set_text(object, "id", cure_name(cure));
    set_text(object, "library", cure->library);
    set_text(object, "cure", cure->finding ? kinds[cure->kind] : NULL);
    set_text(object, "description", cure->description);
    set_text(object, "evidence", cure->evidence);
    set_text(object, "verdict", verdict_name(cure->verdict));
    set_text(object, "timed", cure->whole_run ? "whole-run" : "start-up");
    set_figure(object, "predicted_ns", cure->predicted_ns);
    view_estimate(arena, object, "saved", cure->saved);
    set_figure(object, "baseline_ns", wait_ns(cure->as_is));
    set_figure(object, "cured_ns", wait_ns(cure->cured));
    set_figure(object, "preparation_ns", cure->preparation_ns);
    set_figure(object, "runs", cure->cured ? (int64_t)cure->cured->timings.count : 0);
    set_text(object, "rejected", cure->rejected);
    set_value(object, "rerun", value_texts(&cure->rerun));
    set_figure(object, "cold_baseline_ns", cure->cold_ns ? cure->cold_ns : UNKNOWN);
    set_figure(object, "lookups_saved",
               cure->remedy.is_for_server && cure->cured ? cure->lookups_saved : UNKNOWN);
    set_flag(object, "in_place", cure_is_in_place(cure));
}

static void set_cures(Arena *arena, json_t *root, const Trial *trial)
{
    json_t *list = set_array(root, "remedies");
    ARRAY_EACH (cure, &trial->cures)
        set_cure(arena, append_object(list), cure);
    set_value(root, "together", json_null());
    if (trial->together_count > 1)
        set_cure(arena, set_object(root, "together"), &trial->together);
    set_value(root, "rerun", value_texts(trial->advice ? &trial->advice->rerun : &(Strings){0}));
    set_value(root, "confidence", json_real(1 - RISK_IN_ALL));
}

static void add_row(Document *document, Table *table, const Cure *cure)
{
    static const char *const results[] = {[VERDICT_SLOWER] = "worse",
                                          [VERDICT_FASTER] = "works",
                                          [VERDICT_SAME] = "no gain",
                                          [VERDICT_UNCLEAR] = "unclear"};
    Arena *arena = document->arena;
    if (cure->cold_ns && !cure->rejected) {
        DOCUMENT_ROW(
            document, table, cure_name(cure), cure->description,
            arena_printf(arena, "%s cold", text_duration(arena, cure->predicted_ns)),
            arena_printf(arena, "%s warm", text_duration(arena, cure->saved.value)),
            view_interval(arena, cure->saved),
            arena_printf(arena, "%s fewer look-ups", text_count(arena, cure->lookups_saved)));
        return;
    }
    DOCUMENT_ROW(document, table, cure_name(cure), cure->description,
                 text_duration(arena, cure->predicted_ns), text_duration(arena, cure->saved.value),
                 view_interval(arena, cure->saved),
                 cure->rejected ? "rejected" : results[cure->verdict]);
}

static void view_table(Document *document, const Trial *trial)
{
    static const Column columns[] = {{"finding", COLUMN_TEXT},        {"cure", COLUMN_TEXT},
                                     {"predicted", COLUMN_NUMBER},    {"saved", COLUMN_NUMBER},
                                     {"95% interval", COLUMN_NUMBER}, {"", COLUMN_TEXT}};
    if (!trial->cures.count)
        return;
    Table *table = document_table(document, columns, COUNT_OF(columns));
    ARRAY_EACH (cure, &trial->cures)
        add_row(document, table, cure);
    if (trial->together_count > 1)
        add_row(document, table, &trial->together);
}

static const char *outcome_of(Arena *arena, const Cure *cure)
{
    if (cure->rejected)
        return arena_printf(arena, "%s. Rejected: %s.", cure->description, cure->rejected);
    const char *more = "";
    if (known(cure->preparation_ns))
        more = arena_printf(arena, " %s took %s beforehand, which is not counted.",
                            cure->kind == CURE_STAGE ? "Copying" : "Reading",
                            text_duration(arena, cure->preparation_ns));
    else if (cure->remedy.fills_cache && !cure_is_in_place(cure) && cure_worked(cure))
        more = " The first run with it fills the cache, and saves nothing yet.";
    else if (cure->kind == CURE_STAND_IN && cure_worked(cure))
        more = " That is what the library costs. The lasting cure is to link without it "
               "(-Wl,--as-needed), since any program that needs it fails with the stand-in.";
    return arena_printf(arena, "%s, in %s%s.%s", cure->description,
                        text_counted(arena, (int64_t)cure->cured->timings.count,
                                     cure->whole_run ? "whole run" : "run",
                                     cure->whole_run ? "whole runs" : "runs"),
                        cure_is_in_place(cure) ? " against an empty one, as the first run had"
                        : cure->cold_ns    ? " on a warm client, which cannot be made cold again"
                        : cure->needs_cold ? " from a cold page cache, as the first run was"
                                           : "",
                        more);
}

static void view_lines(Document *document, const char *opening, const Cure *cure)
{
    document_add(document, BLOCK_PARAGRAPH, "%s", opening);
    ARRAY_EACH (line, &cure->rerun)
        document_add(document, BLOCK_CODE, "%s", *line);
}

/* Whether its row in the table leaves out something that the reader must know. */
static bool needs_words(const Cure *cure)
{
    return cure->rejected || cure_worked(cure);
}

static void view_tried(Document *document, const Trial *trial)
{
    static const Priority priorities[] = {PRIORITY_CAVEAT, PRIORITY_SECOND_FINDING,
                                          PRIORITY_THIRD_FINDING};
    size_t count = 0;
    if (trial->cures.count && document->in_full)
        document_add(document, BLOCK_HEADING, "What was tried");
    ARRAY_EACH (cure, &trial->cures) {
        document->priority = needs_words(cure) && count < COUNT_OF(priorities) ? priorities[count++]
                                                                               : PRIORITY_DETAIL;
        document_item(document, (Item){.name = cure_name(cure),
                                       .evidence = cure->evidence,
                                       .lead_in = "Tried",
                                       .advice = outcome_of(document->arena, cure)});
    }
    document->priority = PRIORITY_CAVEAT;
    if (trial->together.rejected)
        document_add(document, BLOCK_PARAGRAPH, "Together: %s",
                     outcome_of(document->arena, &trial->together));
    if (trial->others.count && document->in_full)
        document_add(document, BLOCK_HEADING, "Findings that cannot be tried this way");
    view_findings(document, &trial->others, NULL);
}

void view_trial(Document *document, const Trial *trial)
{
    Arena *arena = document->arena;
    const char *answer = headline(arena, trial);
    document->json = value_root(document->command);
    set_text(document->json, "summary", answer);
    set_cures(arena, document->json, trial);

    document_add(document, BLOCK_LEAD, "%s", answer);
    view_warnings(document, &trial->warnings);
    document->priority = PRIORITY_TABLE;
    view_table(document, trial);
    if (trial->verdict == TRIAL_NO_CURE)
        view_stage_table(document, trial->as_is->typical.wait);
    document->priority = PRIORITY_DETAIL;
    if (trial->verdict == TRIAL_NO_CURE)
        view_wait_budget(document, trial->as_is->typical.wait, &trial->report);
    document->priority = PRIORITY_ANSWER;
    if (trial->advice)
        view_lines(document, "Put this in place of the command:", trial->advice);
    else if (trial->verdict == TRIAL_UNCLEAR)
        view_lines(document, "To try it yourself:", trial->promising);
    else if (trial->filled && trial->filled->remedy.cache_place)
        view_lines(document, "This keeps it in a lasting place:", trial->filled);
    view_tried(document, trial);

    document_add(document, BLOCK_HEADING, "About these runs");
    view_side(document, "baseline", "The command", trial->as_is);
    view_side_notes(document, "The command", trial->as_is, NULL, NULL);
    view_notes(document, PRIORITY_CONTEXT, &trial->notes);
    view_wait_timeline(document, &(trial->advice ? trial->advice->as_is : trial->as_is)->typical,
                       "as it is");
    if (trial->advice)
        view_wait_timeline(document, &trial->advice->cured->typical, "cured");
}
