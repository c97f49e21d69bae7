/* late-rank: the rank that came to MPI_Init or ncclCommInitRank last, or never. The cost is what a
 * rank that was on time spent waiting there. */
#include "base/text.h"
#include "findings/job/rules.h"

/* Only the call's own time is waiting: the plug-ins that it loads are not. */
static void claim_waiting(Review *review, Claim *claim, const Job *job, const Rank *rank,
                          Rendezvous kind)
{
    const Span *call = rendezvous_call(review->process, kind);
    if (!call)
        return;
    Phase phase = review->process->span_phases[call->index];
    ARRAY_EACH (piece, &review->process->timeline)
        if (piece->start_ns >= call->start_ns && (call->open || piece->end_ns <= call->end_ns) &&
            piece->phase == phase)
            claim_piece(review, claim, piece);
    if (!call->open)
        claim_limit(claim, job_waited_ns(job, rank, kind));
}

void job_claim_lateness(Review *review, const Job *job, const Rank *rank)
{
    const Span *call = rendezvous_call(review->process, job->lateness.kind);
    int64_t late_ns = job->lateness.late_ns;
    Claim claim = {0};
    if (!rank->late || !rank->ready || !call)
        return;
    behind_claim(review, &claim, job, rank, call->start_ns);
    claim_limit(&claim, late_ns);
    review_add(review, FINDING_LATE_RANK, NULL, &claim);
    /* The remaining lateness arose before the rank was started, in scripts and launchers. */
    late_ns -= claim.ns;
    claim = (Claim){0};
    behind_claim_wrappers(review, &claim, late_ns);
    review_add(review, FINDING_LATE_RANK, NULL, &claim);
}

static void describe_late(Arena *arena, const Job *job, Finding *finding)
{
    const Lateness *lateness = &job->lateness;
    const Rank *last = lateness->last;
    const char *who =
        arena_printf(arena, "%lld on %s", (long long)last->number, last->summary->node.host);
    const Summary *own = last->summary, *other = lateness->waiter->summary;
    int64_t slower_ns = own->scripts_ns + own->arrivals[lateness->kind].entered_ns -
                        other->scripts_ns - other->arrivals[lateness->kind].entered_ns;
    bool was_slow = slower_ns >= lateness->late_ns / 2;
    bool has_cause = was_slow && last->excess_ns >= lateness->late_ns / 2;
    finding->summary = arena_printf(
        arena, "rank %s, which %s%s", who,
        was_slow ? arena_printf(arena, "came late to %s", lateness->call) : "was started late",
        has_cause ? arena_printf(arena, " because of %s", behind_activity(arena, last)) : "");
    finding_say(
        arena, &finding->evidence,
        "Rank %s came to %s last, and the ranks that were on time waited there for at least "
        "%s.",
        who, lateness->call, text_duration(arena, finding->cost_ns));
    if (has_cause)
        behind_blame(arena, job, last, "It", finding);
    else if (!was_slow)
        finding_say(arena, &finding->evidence,
                    "It was no slower than they were, so it was started later.");
    behind_name_others(arena, job, last, finding);
    behind_advise(arena, job, last, finding);
    if (!was_slow && !finding->command)
        finding->advice = arena_printf(
            arena,
            "Look at what runs on %s before a rank does: the launcher's daemon, a prolog, "
            "and the login scripts if it is reached by ssh.",
            own->node.host);
    finding->actor = was_slow ? finding->actor : ACTOR_SITE;
}

static void describe_absent(Arena *arena, const Job *job, Finding *finding)
{
    const Lateness *lateness = &job->lateness;
    const Rank *last = lateness->last;
    int64_t waiting = (int64_t)job->ranks.count - (last ? (int64_t)lateness->late.count : 0);
    const char *others = text_counted(arena, waiting, "rank", "ranks");
    finding->summary = arena_printf(arena, "%s, which did not come to %s",
                                    job_rank_words(arena, &lateness->late), lateness->call);
    finding_say(arena, &finding->evidence, "%s %s last seen in %s, which waits for every rank.",
                others, waiting == 1 ? "was" : "were", lateness->call);
    if (!last) {
        finding_say(arena, &finding->evidence, "There is no recording of %s.",
                    job_rank_words(arena, &lateness->late));
        finding->advice = "See in the launcher's output whether those were started. If they were, "
                          "record them too, in a directory that every host can write to.";
        return;
    }
    finding_say(arena, &finding->evidence, "Rank %lld on %s %s.", (long long)last->number,
                last->summary->node.host,
                summary_stopped(last->summary)
                    ? arena_printf(arena, "had not called it, and was last seen %s", last->stuck)
                    : "ended without calling it");
    behind_name_others(arena, job, last, finding);
    finding->advice = arena_printf(
        arena,
        "Look at that rank (pid %lld), not at those that wait: the report with --rank %lld "
        "has the detail.",
        (long long)last->summary->node.pid, (long long)last->number);
}

void job_rule_late_rank(Review *review, const Job *job, const Rank *rank)
{
    const Lateness *lateness = &job->lateness;
    for (Rendezvous kind = 0; kind < RENDEZVOUS_COUNT; kind++) {
        Claim claim = {0};
        claim_waiting(review, &claim, job, rank, kind);
        Finding *finding = review_add(review, FINDING_LATE_RANK, NULL, &claim);
        if (rank != lateness->waiter || kind != lateness->kind || !lateness->late.count ||
            (!finding && !lateness->open))
            continue;
        if (lateness->open) {
            finding = finding ? finding : ARRAY_PUSH(review->arena, &review->findings);
            *finding = (Finding){.id = FINDING_LATE_RANK, .cost_ns = UNKNOWN};
        }
        (lateness->open ? describe_absent : describe_late)(review->arena, job, finding);
        if (!finding_owner(finding).kind)
            finding->owner =
                (Owner){OWNER_PEER,
                        arena_printf(review->arena, "rank %lld",
                                     (long long)(lateness->last ? lateness->last->number
                                                                : lateness->late.items[0])),
                        NULL};
    }
}
