#include "repeat/account.h"

#include "base/text.h"
#include "findings/job/findings.h"

static const Run *slower_run(const Comparison *comparison)
{
    return comparison->verdict == VERDICT_SLOWER ? &comparison->b->typical
                                                 : &comparison->a->typical;
}

/* The same library may lie in another directory on the other side. */
static const char *culprit_of(const Finding *finding)
{
    Owner owner = finding_owner(finding);
    return owner.name ? text_basename(owner.name) : "";
}

static bool has_finding(const Findings *findings, const Finding *wanted)
{
    ARRAY_EACH (finding, findings)
        if (finding->id == wanted->id && finding->cost_ns >= wanted->cost_ns / 2 &&
            text_equal(culprit_of(finding), culprit_of(wanted)))
            return true;
    return false;
}

/* A single run can only estimate the eager loading that hides in context creation, and the
 * comparison has measured it. This replaces that estimate in the finding's cost, and leaves the
 * rest of the cost as it is. */
static void take_measured_cost(const Comparison *comparison, Finding *finding)
{
    if (finding->id != FINDING_EAGER_DEVICE_CODE)
        return;
    int64_t guessed_ns = 0;
    ARRAY_EACH (share, &slower_run(comparison)->wait->tally.shares)
        if (share->phase == PHASE_DEVICE_CODE && share_library(share) &&
            text_equal(share_library(share), finding->library))
            guessed_ns = smaller(share->ns, finding->cost_ns);
    ARRAY_EACH (cause, &comparison->causes)
        if (cause->phase == PHASE_DEVICE_CODE && cause->owner.library &&
            text_equal(text_basename(cause->owner.library), text_basename(finding->library)) &&
            (cause->delta.value > 0) == (comparison->verdict == VERDICT_SLOWER))
            finding->cost_ns += llabs(cause->delta.value) - guessed_ns;
}

static bool has_phase(const Comparison *comparison, Phase phase)
{
    ARRAY_EACH (each, &comparison->phases)
        if (each->phase == phase)
            return true;
    return false;
}

static bool may_explain(const Comparison *comparison, const Finding *finding)
{
    int64_t ns = finding->cost_ns;
    figure_add(&ns, finding->shared_with ? finding->shared_ns : UNKNOWN);
    /* Contention between ranks goes on after start-up, so in a job a later finding counts too. */
    bool has_ranks = comparison->a->typical.job || comparison->b->typical.job;
    return (!finding->after_startup || has_ranks || comparison->ends == ENDS_MOVED) &&
           (!known(ns) || figure_share(ns, 100, llabs(comparison->whole.delta.value)) >= 1) &&
           (finding->id != FINDING_CPU_CONTENTION || has_phase(comparison, PHASE_NO_CPU));
}

static Findings findings_of_slower(Arena *arena, const Comparison *comparison)
{
    Findings only = {0};
    if (!verdict_is_decided(comparison->verdict))
        return only;
    const Run *a = &comparison->a->typical, *b = &comparison->b->typical;
    Findings slower = run_findings(arena, slower_run(comparison), JOB_RANKS_EXAMINED),
             quicker = run_findings(arena, slower_run(comparison) == b ? a : b, JOB_RANKS_EXAMINED);
    ARRAY_EACH (finding, &slower) {
        if (!may_explain(comparison, finding) || has_finding(&quicker, finding))
            continue;
        take_measured_cost(comparison, finding);
        *ARRAY_PUSH(arena, &only) = *finding;
    }
    return only;
}

static int64_t loader_waiting_ns(const Wait *wait)
{
    int64_t ns = 0;
    ARRAY_EACH (share, &wait->tally.shares)
        if (phase_is_loader(share->phase) && share->major_faults > 0)
            ns += larger(share->ns - share->cpu_ns, 0);
    return ns;
}

static void assign_blame(Account *account)
{
    const Comparison *comparison = account->comparison;
    int64_t sign = comparison->whole.delta.value < 0 ? -1 : 1,
            loader_ns = comparison->loader.delta.value + comparison->other_loaders_ns;
    account->loader_ns = loader_ns;
    ARRAY_EACH (finding, &account->findings)
        if (finding->id == FINDING_SLOW_STORAGE &&
            comparison_blame(comparison, sign * finding->wait_ns) == BLAME_MOST)
            account->storage = finding;
    if (account->storage)
        account->loader_waiting_ns =
            smaller(loader_waiting_ns(slower_run(comparison)->wait), larger(sign * loader_ns, 0));
    account->loader_blame =
        comparison_blame(comparison, loader_ns - sign * account->loader_waiting_ns);
}

static void find_packages(Arena *arena, Account *account)
{
    const Comparison *comparison = account->comparison;
    ARRAY_EACH (cause, &comparison->packages)
        *ARRAY_PUSH(arena, &account->packages) = (ComparedPackage){
            cause, python_find_package(&comparison->a->typical.subject->python, cause->owner.name),
            python_find_package(&comparison->b->typical.subject->python, cause->owner.name)};
    bool imports_matter = comparison_blame(comparison, comparison->imports.delta.value);
    ARRAY_EACH (package, &account->packages)
        if (!account->package && comparison_is_clear_of_chance(package->cause) &&
            (package->cause->delta.value > 0) == (comparison->whole.delta.value > 0) &&
            (imports_matter || comparison_blame(comparison, package->cause->delta.value)))
            account->package = package;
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
    assign_blame(&account);
    find_packages(arena, &account);
    account.warnings = differences_warn(arena, comparison->a, comparison->b, &account.differences);
    if (comparison->ends == ENDS_MOVED)
        *ARRAY_PUSH(arena, &account.warnings) =
            "Steady work was not found alike in A and B, so their whole runs are compared. --until "
            "names one end for both.";
    if (comparison->ends == ENDS_UNLIKE)
        *ARRAY_PUSH(arena, &account.warnings) =
            "Steady work was not found alike in A and B, and a side was stopped early, so the two "
            "waits cannot be compared. --until names one end for both.";
    ARRAY_EACH (warning, &experiment->warnings)
        *ARRAY_PUSH(arena, &account.warnings) = *warning;
    return account;
}
