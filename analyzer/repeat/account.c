#include "repeat/account.h"

#include "base/text.h"
#include "job/findings.h"

static bool has_finding(const Findings *findings, const Finding *wanted)
{
    ARRAY_EACH (finding, findings)
        if (text_equal(finding->id, wanted->id) && finding->cost_ns >= wanted->cost_ns / 2 &&
            text_equal(text_basename(finding->library ? finding->library : ""),
                       text_basename(wanted->library ? wanted->library : "")))
            return true;
    return false;
}

/* One run can only guess at eager loading's hidden part, and the comparison has measured it. */
static void take_measured_cost(const Comparison *comparison, Finding *finding)
{
    if (!text_equal(finding->id, "eager-device-code"))
        return;
    ARRAY_EACH (cause, &comparison->causes)
        if (cause->phase == PHASE_DEVICE_CODE && cause->library &&
            text_equal(text_basename(cause->library->path), text_basename(finding->library)) &&
            (cause->delta.value > 0) == (comparison->verdict == VERDICT_SLOWER))
            finding->cost_ns = llabs(cause->delta.value);
}

static Findings findings_of_slower(Arena *arena, const Comparison *comparison)
{
    Findings only = {0};
    if (!verdict_is_decided(comparison->verdict))
        return only;
    const Run *a = &comparison->a->typical, *b = &comparison->b->typical;
    bool is_b = comparison->verdict == VERDICT_SLOWER;
    Findings slower = run_findings(arena, is_b ? b : a),
             quicker = run_findings(arena, is_b ? a : b);
    ARRAY_EACH (finding, &slower) {
        /* What ranks do to one another goes on after start-up. */
        if ((finding->after_startup && !a->job && !b->job) || has_finding(&quicker, finding))
            continue;
        take_measured_cost(comparison, finding);
        *ARRAY_PUSH(arena, &only) = *finding;
    }
    return only;
}

Account account_make(Arena *arena, const Experiment *experiment, Threshold threshold)
{
    const Comparison *comparison = &experiment->comparison;
    Account account = {comparison,
                       experiment->stop,
                       findings_of_slower(arena, comparison),
                       differences_find(arena, comparison->a, comparison->b),
                       .limit_ns = comparison_limit_ns(comparison, threshold),
                       .exceeded = comparison_exceeds(comparison, threshold)};
    account.warnings = differences_warn(arena, comparison->a, comparison->b, &account.differences);
    ARRAY_EACH (warning, &experiment->warnings)
        *ARRAY_PUSH(arena, &account.warnings) = *warning;
    return account;
}
