/* straggler: ranks or hosts far from the median, which the whole job waits for. */
#include "findings/job/rules.h"

/* What late-rank has not counted of the rank's excess. */
static int64_t uncounted_ns(const Job *job, const Rank *rank)
{
    int64_t ns = rank->excess_ns - (rank->late ? or_zero(job->lateness.late_ns) : 0);
    return rank->straggler && ns >= larger(JOB_LEAST_BEHIND_NS, rank->excess_ns / 2) ? ns : 0;
}

const Rank *job_worst_straggler(const Job *job)
{
    const Rank *worst = NULL;
    ARRAY_EACH (rank, &job->slowest)
        worst = uncounted_ns(job, *rank) > (worst ? uncounted_ns(job, worst) : 0) ? *rank : worst;
    return worst;
}

void job_rule_straggler(Review *review, const Job *job, const Rank *rank)
{
    Arena *arena = review->arena;
    Claim claim = {0};
    if (!uncounted_ns(job, rank))
        return;
    behind_claim(review, &claim, job, rank, review->wait->end_ns);
    claim_limit(&claim, uncounted_ns(job, rank));
    Finding *finding = review_add(review, FINDING_STRAGGLER, NULL, &claim);
    if (!finding || rank != job_worst_straggler(job))
        return;
    const char *who =
        arena_printf(arena, "%lld on %s", (long long)rank->number, rank->summary->node.host);
    finding->estimated = rank->summary->wait->estimated[rank->slow_phase];
    finding->summary = arena_printf(arena, "rank %s, in %s", who, behind_activity(arena, rank));
    behind_blame(arena, job, rank, arena_printf(arena, "Rank %s", who), finding);
    behind_name_others(arena, job, rank, finding);
    behind_advise(arena, job, rank, finding);
}
