#include "view/compare.h"

#include "base/text.h"
#include "base/values.h"
#include "view/findings.h"
#include "view/job.h"
#include "view/timeline.h"
#include "view/words.h"

enum {
    /* A part that exceeds the whole by less than this is reported as all of it, since medians need
     * not add up. */
    ALL_WITHIN_PERCENT = 10
};

static const char *went_to(Arena *arena, int64_t delta_ns, Estimate part, bool estimated,
                           const char *activity)
{
    int64_t whole_ns = llabs(delta_ns), part_ns = llabs(part.value);
    const char *verb = delta_ns > 0 ? "went to" : "was saved on";
    const char *time =
        arena_printf(arena, "%s%s", estimated ? "About " : "", text_duration(arena, part_ns));
    if (figure_share(part_ns - whole_ns, 100, whole_ns) >= ALL_WITHIN_PERCENT &&
        (!known(part.low) || estimate_excludes(part, delta_ns)))
        return arena_printf(arena, " %s %s %s, and the rest was %s %s.", time, verb, activity,
                            text_duration(arena, part_ns - whole_ns),
                            delta_ns > 0 ? "faster" : "slower");
    const char *share = text_percent(arena, part_ns, whole_ns);
    if (part_ns >= whole_ns || text_equal(share, "100%"))
        return arena_printf(arena, " All of the difference %s %s.", verb, activity);
    return arena_printf(arena, " %s (%s of the difference) %s %s.", time, share, verb, activity);
}

static const char *activity_of(Arena *arena, const Contrast *cause)
{
    const PhaseWords *words = &phase_words[cause->phase];
    if (cause->phase == PHASE_UNSEEN)
        return "work that cannot be split into phases";
    bool needs_object = (words->joint && !*words->joint) || cause->phase == PHASE_CHILD;
    if (!cause->owner.kind)
        return needs_object ? words->label : words->activity;
    if (!cause->has_others || !words->joint || *words->joint == ',' ||
        (cause->phase == PHASE_JIT && cause->owner.kind == OWNER_PACKAGE))
        return words_share(arena, cause->phase, &cause->owner);
    return arena_printf(arena, "%s, mostly%s %s", needs_object ? words->label : words->activity,
                        needs_object ? "" : words->joint, words_owner(arena, &cause->owner));
}

static const char *explanation(Arena *arena, const Account *account)
{
    const Contrast *top = comparison_leader(account->comparison);
    const Finding *storage = account->storage;
    int64_t delta_ns = account->comparison->whole.delta.value;
    if (storage)
        return went_to(arena, delta_ns, (Estimate){storage->wait_ns, UNKNOWN, UNKNOWN},
                       storage->estimated, storage->summary);
    if (!top)
        return "";
    return went_to(arena, delta_ns, top->delta, top->estimated, activity_of(arena, top));
}

/* The difference is estimated from pairs of runs, so both medians are shown only where they agree
 * with it. */
static const char *headline(Arena *arena, const Account *account)
{
    const Comparison *comparison = account->comparison;
    const Contrast *whole = &comparison->whole;
    const char *a = text_duration(arena, whole->a.value);
    const char *both =
        arena_printf(arena, "%s against %s", text_duration(arena, whole->b.value), a);
    if (comparison->verdict == VERDICT_SAME)
        return arena_printf(arena, "B starts as fast as A: %s.", both);
    if (comparison->verdict == VERDICT_UNCLEAR)
        return arena_printf(arena, "It is unclear whether B starts faster or slower than A: %s.",
                            both);
    return arena_printf(arena, "B starts %s %s than A%s.%s",
                        text_duration(arena, llabs(whole->delta.value)),
                        verdict_name(comparison->verdict),
                        view_adds_up(whole->a.value, whole->b.value, whole->delta.value)
                            ? arena_printf(arena, ": %s", both)
                            : arena_printf(arena, ", which takes %s", a),
                        explanation(arena, account));
}

static const char *loader_sentence(Arena *arena, const Account *account)
{
    static const char *const openings[] = {"is not to blame", "is partly to blame", "is to blame"};
    int64_t loader_ns = account->loader_ns, delta_ns = account->comparison->whole.delta.value;
    const char *share = "", *remark = "";
    if ((loader_ns < 0) == (delta_ns < 0))
        share = arena_printf(arena, " (%s)", text_percent(arena, loader_ns, delta_ns));
    if (account->loader_waiting_ns)
        remark = arena_printf(arena, ", but %s of that was waiting for storage",
                              text_duration(arena, account->loader_waiting_ns));
    else if (account->loader_blame &&
             figure_share(account->comparison->other_loaders_ns, 2, loader_ns) >= 1)
        remark = ", mostly in scripts and child processes";
    return arena_printf(
        arena, "The dynamic loader (ld.so) %s: search, mapping and relocation account for %s%s%s.",
        openings[account->loader_blame], text_signed_duration(arena, loader_ns), share, remark);
}

static void view_threshold(Document *document, const Account *account)
{
    set_value(document->json, "threshold", json_null());
    if (!known(account->limit_ns))
        return;
    json_t *object = set_object(document->json, "threshold");
    set_figure(object, "limit_ns", account->limit_ns);
    set_flag(object, "exceeded", account->exceeded);
    Estimate delta = account->comparison->whole.delta;
    document_add(document, BLOCK_PARAGRAPH, "%s the limit of %s%s.",
                 account->exceeded                 ? "Failed: the difference is above"
                 : delta.value > account->limit_ns ? "Passed: chance could explain its being above"
                                                   : "Passed: the difference is within",
                 text_signed_duration(document->arena, account->limit_ns),
                 known(delta.low) && !estimate_excludes(delta, account->limit_ns)
                     ? ", which lies inside the interval"
                     : "");
}

static void view_after(Document *document, const Comparison *comparison)
{
    int64_t after_ns = comparison->after.value;
    view_estimate(document->arena, document->json, "after_delta", comparison->after);
    if (comparison->after_matters)
        document_add(document, BLOCK_PARAGRAPH,
                     "After start-up, B runs %s %s than A. To count that too, add --until exit.",
                     text_duration(document->arena, llabs(after_ns)),
                     after_ns > 0 ? "longer" : "less");
}

static const char *method_note(Arena *arena, const Account *account)
{
    static const char *const reasons[] = {
        [STOP_STORED] = "",
        [STOP_CLEAR] = "Runs were interleaved, and stopped once the answer was clear. ",
        [STOP_RUNS] = "Runs were interleaved, and stopped at --runs. ",
        [STOP_TIME_LIMIT] = "Runs were interleaved, and stopped at the time limit. "};
    const Comparison *comparison = account->comparison;
    bool estimated = false;
    ARRAY_EACH (phase, &comparison->phases)
        estimated |= phase->estimated && known(phase->a.value) && known(phase->b.value);
    return arena_printf(arena, "%s%s%s firstcall's own time (%s in A, %s in B) is left out.",
                        reasons[account->stop],
                        known(comparison->whole.delta.low) ? "Figures are medians."
                        : account->stop
                            ? "An interval needs five runs a side."
                            : "An interval needs five recordings a side; --exec makes its own.",
                        estimated ? " A ~ marks what is partly estimated." : "",
                        text_duration(arena, side_median(comparison->a, MEASURE_OWN).value),
                        text_duration(arena, side_median(comparison->b, MEASURE_OWN).value));
}

static void set_causes(Arena *arena, json_t *root, const char *key, const Contrasts *causes)
{
    json_t *list = set_array(root, key);
    ARRAY_EACH (cause, causes) {
        json_t *object = append_object(list);
        set_text(object, "phase", phase_words[cause->phase].key);
        set_text(object, "owner_kind", owner_kind_key(cause->owner.kind));
        set_text(object, "owner", cause->owner.name);
        set_text(object, "library", cause->owner.library);
        view_estimate(arena, object, "delta", cause->delta);
        view_estimate(arena, object, "a", cause->a);
        view_estimate(arena, object, "b", cause->b);
        set_flag(object, "estimated", cause->estimated);
    }
}

static void set_answer(Arena *arena, json_t *root, const Account *account, const char *summary)
{
    static const char *const blames[] = {"none", "part", "most"};
    static const char *const stops[] = {NULL, "clear", "runs", "time-limit"};
    const Comparison *comparison = account->comparison;
    set_text(root, "summary", summary);
    set_text(root, "verdict", verdict_name(comparison->verdict));
    view_estimate(arena, root, "delta", comparison->whole.delta);
    set_value(root, "confidence",
              known(comparison->whole.delta.low) ? json_real(1 - RISK_IN_ALL) : json_null());
    set_text(root, "stopped_by", stops[account->stop]);
    set_figure(root, "loader_delta_ns", account->loader_ns);
    set_text(root, "loader_blame", blames[account->loader_blame]);
    set_causes(arena, root, "causes", &comparison->causes);
    set_causes(arena, root, "phases", &comparison->phases);
}

void view_comparison(Document *document, const Account *account)
{
    Arena *arena = document->arena;
    const Comparison *comparison = account->comparison;
    const char *answer = headline(arena, account);
    document->json = value_root(document->command);
    set_answer(arena, document->json, account, answer);

    document_add(document, BLOCK_LEAD, "%s", answer);
    document->priority = PRIORITY_TABLE;
    view_slower_package(document, account);
    document->priority = PRIORITY_ANSWER;
    if (verdict_is_decided(comparison->verdict))
        document_add(document, BLOCK_PARAGRAPH, "%s", loader_sentence(arena, account));
    view_threshold(document, account);
    view_after(document, comparison);
    view_warnings(document, &account->warnings);
    document->priority = PRIORITY_TABLE;
    view_compared_phases(document, comparison);
    document->priority = PRIORITY_CAVEAT;
    view_sampled_side(document, "A", comparison->a);
    view_sampled_side(document, "B", comparison->b);
    view_findings(document, &account->findings, NULL);
    document->priority = PRIORITY_THIRD_FINDING;
    if (!document->in_full)
        view_sides_briefly(document, comparison->a, comparison->b);
    document->priority = PRIORITY_CONTEXT;
    view_scaling(document, &comparison->a->typical, &comparison->b->typical);
    document->priority = PRIORITY_DETAIL;
    view_compared_packages(document, account);
    view_compared_owners(document, comparison);
    view_differences(document, &account->differences);
    view_side_stages(document, "A", comparison->a);
    view_side_stages(document, "B", comparison->b);

    document_add(document, BLOCK_HEADING, "About these runs");
    view_side(document, "a", "A", comparison->a);
    view_side(document, "b", "B", comparison->b);
    view_side_notes(document, "A", comparison->a, comparison->b, "A and B");
    view_side_notes(document, "B", comparison->b, comparison->a, NULL);
    view_notes(document, PRIORITY_THIRD_FINDING, &comparison->notes);
    view_notes(document, PRIORITY_DETAIL,
               &(Strings){(const char *[]){method_note(arena, account)}, 1, 0});
    view_wait_timeline(document, &comparison->a->typical, "A");
    view_wait_timeline(document, &comparison->b->typical, "B");
}
