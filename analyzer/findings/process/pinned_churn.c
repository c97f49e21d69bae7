/* pinned-churn: one call site allocated and freed pinned host memory over and over. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/clues.h"
#include "findings/rules.h"
#include "model/process/pinned.h"

static bool is_pinned_call(const Span *span, const void *context)
{
    (void)context;
    return span_is(span, ROLE_PINNED);
}

static void explain(Review *review, Finding *finding, const PinnedSite *churn)
{
    Arena *arena = review->arena;
    const char *size = churn->least_bytes == churn->most_bytes
                           ? text_bytes(arena, churn->most_bytes)
                           : arena_printf(arena, "%s to %s", text_bytes(arena, churn->least_bytes),
                                          text_bytes(arena, churn->most_bytes));
    finding->actor = ACTOR_BUILDER;
    finding->summary = "allocating and freeing pinned memory over and over";
    finding_say(arena, &finding->evidence,
                "%s allocated and freed %s of pinned memory %s times, at %s a pair.",
                churn->site ? site_name(arena, churn->site) : "The program", size,
                text_count(arena, churn->frees),
                text_duration(arena, figure_share(churn->ns, 1, churn->allocations)));
    if (known(review->process->rank))
        finding_say(arena, &finding->evidence, "A pair takes longer the more ranks share the GPU.");
    finding->advice = "Allocate the buffer once, at its largest size, and reuse it.";
}

void rule_pinned_churn(Review *review)
{
    if (!pinned_is_reallocated(review->process))
        return;
    PinnedSites churns = pinned_by_site(review->scratch, review->process);
    ARRAY_EACH (churn, &churns) {
        if (churn->frees < LEAST_PINNED_FREES)
            continue;
        Claim claim = {0};
        claim_calls(review, &claim, figure_share(churn->ns, churn->frees - 1, churn->allocations),
                    PHASE_CUDA_CALLS, is_pinned_call, NULL);
        Finding *finding = review_add(review, FINDING_PINNED_CHURN,
                                      churn->site ? churn->site->library : NULL, &claim);
        if (finding)
            explain(review, finding, churn);
    }
}
