#include "findings/job/rank_review.h"

#include "base/text.h"
#include "findings/job/rules.h"
#include "load/ranks.h"
#include "model/process/files.h"

#include "findings/rules.h"

/* What tells two findings of one kind apart. Findings whose cure is a set of variables, and those
 * on MPI_Init, are the same on every rank, whichever library each rank found slowest. */
static const char *culprit_of(const Finding *finding)
{
    const char *name = finding->library ? finding->library : finding->owner.name;
    return !name || finding->remedy.settings.count || finding->id == FINDING_MPI_INIT ? "" : name;
}

/* A rule may find the same in one library twice, as at two call sites. */
const char *rank_finding_key(Arena *arena, const Findings *findings, const Finding *finding)
{
    int earlier = 0;
    for (const Finding *other = findings->items; other < finding; other++)
        earlier += other->id == finding->id && text_equal(culprit_of(other), culprit_of(finding));
    return arena_printf(arena, "%d %d %s", finding->id, earlier, culprit_of(finding));
}

/* `taken` gets the id of the finding that took most of what put the rank behind; if it is NULL,
 * that time is left to the other rules. */
static RankFindings apply_rules(Review *review, const Job *job, const Rank *rank, FindingId *taken)
{
    RankFindings findings = {0};
    job_rule_late_rank(review, job, rank);
    size_t first = review->findings.count;
    if (taken) {
        job_claim_lateness(review, job, rank);
        job_rule_straggler(review, job, rank);
        const Finding *most = NULL;
        for (size_t i = first; i < review->findings.count; i++)
            if (!most || review->findings.items[i].cost_ns > most->cost_ns)
                most = &review->findings.items[i];
        *taken = most ? most->id : FINDING_NONE;
    }
    job_rule_gpu_sharing(review, job, rank);
    ARRAY_EACH (finding, &review->findings)
        if (finding->evidence)
            *ARRAY_PUSH(review->arena, &findings.of_job) = *finding;
    review->findings = (Findings){0};
    /* Only a late rank's MPI_Init shows what MPI takes when it has nobody to wait for. */
    bool waited = job->lateness.last && job->lateness.kind == RENDEZVOUS_MPI && !rank->late;
    Findings own = rules_finish(review);
    ARRAY_EACH (finding, &own)
        if (!waited || finding->id != FINDING_MPI_INIT)
            *ARRAY_PUSH(review->arena, &findings.own) = *finding;
    return findings;
}

/* Leaves each finding only what it kept in `after`, and marks the rest as counted under `id`. */
static void share(Arena *scratch, Findings *findings, const Findings *after, FindingId id)
{
    ARRAY_EACH (finding, findings) {
        const char *key = rank_finding_key(scratch, findings, finding);
        Finding kept = {0};
        ARRAY_EACH (other, after)
            kept = text_equal(rank_finding_key(scratch, after, other), key) ? *other : kept;
        if (finding->shared_with || !known(finding->cost_ns) ||
            kept.cost_ns >= finding->cost_ns - finding->cost_ns / 100)
            continue;
        finding->shared_with = id;
        finding->shared_ns = finding->cost_ns - kept.cost_ns;
        finding->cost_ns = kept.cost_ns;

        finding->wait_ns = kept.wait_ns;
    }
}

/* All ranks share the launch, so its time is reviewed only for the rank that sets the pace. */
static Review start(Arena *arena, Arena *scratch, const Wait *wait, const Job *job,
                    const Rank *rank)
{
    return review_start(arena, scratch, wait,
                        wait->start_ns + (rank == job->pace_setter ? 0 : rank->summary->launch_ns));
}

/* A rank that is behind is reviewed twice, since its own findings say why it was. */
RankFindings rank_review(Arena *arena, const Run *run, SharedPids *kept, const Rank *rank)
{
    const Job *job = run->job;
    Run *own = ARENA_NEW(arena, Run);
    *own = (Run){.window = run->window, .shared = kept};
    if (rank != job->pace_setter) {
        if (!ranks_read(arena, job->source, rank->summary, own, &(Error){0}))
            return (RankFindings){0};
        files_attach(arena, own->subject);
        run = own;
    }
    Arena scratch = {0};
    FindingId taken;
    Review review = start(arena, &scratch, run->wait, job, rank);
    RankFindings findings = apply_rules(&review, job, rank, &taken);
    if (taken) {
        review = start(arena, &scratch, run->wait, job, rank);
        Findings whole = apply_rules(&review, job, rank, NULL).own;
        share(&scratch, &whole, &findings.own, taken);
        findings.own = whole;
    }
    arena_free(&scratch);
    return findings;
}
