#include "findings/review.h"

#include "base/text.h"
#include "findings/baselines.h"
#include "findings/wait/programs.h"
#include "findings/where.h"

static Balance *balance_of(const Review *review, const Moment *moment)
{
    return &review->ledger[moment - review->wait->run.items];
}

Review review_start(Arena *arena, Arena *scratch, const Wait *wait, int64_t from_ns)
{
    Review review = {
        arena,         scratch,
        wait,          wait->tree->subject,
        wait->subject, .ledger = arena_alloc(scratch, wait->run.count, sizeof(Balance))};
    ARRAY_EACH (moment, &wait->run)
        if (moment->phase != PHASE_FIRSTCALL && moment->start_ns >= from_ns)
            balance_of(&review, moment)->left_ns = moment_ns(moment);
    return review;
}

Claim *review_claims_by_library(Review *review)
{
    return arena_alloc(review->scratch, review->process->libraries.count, sizeof(Claim));
}

int64_t review_left_ns(const Review *review, const Moment *moment)
{
    return balance_of(review, moment)->left_ns;
}

bool review_matters(const Review *review, const Claim *claim)
{
    const Wait *wait = review->wait;
    int64_t ns = figure_share(claim->ns + claim->shared_ns, 100 + review->copies_percent, 100);
    int64_t elapsed_ns = larger(claim->end_ns, wait->end_ns) - wait->start_ns;
    int64_t percent = ns >= SECOND ? LEAST_PERCENT_OF_SECONDS : LEAST_PERCENT;
    return ns >= (claim->end_ns > wait->subject->startup_end_ns ? LEAST_LATER_COST_NS
                                                                : LEAST_COST_NS) &&
           ns >= figure_share(elapsed_ns, claim->hard_to_cure ? 2 * percent : percent, 100);
}

static void take(Review *review, Finding *finding, const Stake *stake)
{
    Balance *balance = balance_of(review, stake->moment);
    int64_t ns = smaller(stake->ns, balance->left_ns);
    if (ns <= 0)
        return;
    *balance = (Balance){balance->left_ns - ns, finding->id, ns};
    finding->cost_ns += ns;
    finding->wait_ns += stake->moment->start_ns < review->wait->end_ns ? ns : 0;
}

Finding *review_add(Review *review, FindingId id, const Library *library, const Claim *claim)
{
    if (!review_matters(review, claim))
        return NULL;
    Finding *finding = ARRAY_PUSH(review->arena, &review->findings);
    *finding = (Finding){.id = id,
                         .library = library ? library->path : NULL,
                         .estimated = claim->estimated,
                         .shared_with = claim->shared_with,
                         .shared_ns = claim->shared_ns};
    ARRAY_EACH (stake, &claim->stakes)
        take(review, finding, stake);
    finding->after_startup = finding->wait_ns < finding->cost_ns / 2;
    where_locate(review, finding, claim);
    programs_locate(finding, claim);
    return finding;
}

static int64_t add_stake(Review *review, Claim *claim, const Moment *moment, int64_t ns,
                         bool estimated)
{
    if ((ns = smaller(ns, balance_of(review, moment)->left_ns)) <= 0)
        return 0;
    *ARRAY_PUSH(review->scratch, &claim->stakes) = (Stake){moment, ns};
    claim->ns += ns;
    claim->end_ns = larger(claim->end_ns, moment->end_ns);
    claim->estimated |= estimated;
    return ns;
}

int64_t claim_moment_part(Review *review, Claim *claim, const Moment *moment, int64_t ns)
{
    return add_stake(review, claim, moment, ns, moment->estimated);
}

int64_t claim_moment(Review *review, Claim *claim, const Moment *moment)
{
    return claim_moment_part(review, claim, moment, INT64_MAX);
}

static Moments moments_of(const Review *review, const Piece *piece)
{
    int64_t shift_ns = review->node->shift_ns;
    return moments_between(&review->wait->run, piece->start_ns + shift_ns,
                           piece->end_ns + shift_ns);
}

/* The path may have run through another process at the time. */
static bool belongs_to(const Review *review, const Moment *moment, const Piece *piece)
{
    return moment->node == review->node ? moment->piece == piece
                                        : moment->relation == PHASE_CHILD && moment->program &&
                                              tree_descends(moment->node, review->node);
}

int64_t claim_part(Review *review, Claim *claim, const Piece *piece, int64_t ns)
{
    Moments moments = moments_of(review, piece);
    int64_t staked_ns = 0, start_ns = piece->start_ns + review->node->shift_ns;
    ARRAY_EACH (moment, &moments) {
        Moment part = moment_cut(moment, start_ns, start_ns + piece->end_ns - piece->start_ns);
        if (belongs_to(review, moment, piece))
            staked_ns += add_stake(review, claim, moment, smaller(ns - staked_ns, moment_ns(&part)),
                                   piece->estimated);
    }
    return staked_ns;
}

int64_t claim_piece(Review *review, Claim *claim, const Piece *piece)
{
    return claim_part(review, claim, piece, INT64_MAX);
}

void claim_share(const Review *review, Claim *claim, const Piece *piece, FindingId id)
{
    Moments moments = moments_of(review, piece);
    ARRAY_EACH (moment, &moments) {
        const Balance *balance = balance_of(review, moment);
        if (balance->last_id != id || !belongs_to(review, moment, piece))
            continue;
        claim->shared_with = id;
        claim->shared_ns += balance->last_ns;
        claim->end_ns = larger(claim->end_ns, moment->end_ns);
    }
}

static bool passes(const Span *span, SpanTest *test, const void *context)
{
    while (span && !test(span, context))
        span = span->parent;
    return span;
}

void claim_calls(Review *review, Claim *claim, int64_t ns, Phase phase, SpanTest *test,
                 const void *context)
{
    Claim spanned = {0}, brief = {0};
    ARRAY_EACH (piece, &review->process->timeline) {
        if (!piece->span && piece->phase == phase)
            claim_piece(review, &brief, piece);
        else if (passes(piece->span, test, context))
            claim_piece(review, &spanned, piece);
    }
    claim_limit(&spanned, ns);
    claim_limit(&brief, ns - spanned.ns);
    claim_merge(review, claim, &spanned);
    claim_merge(review, claim, &brief);
}

void claim_limit(Claim *claim, int64_t ns)
{
    if (ns >= claim->ns)
        return;
    ns = larger(ns, 0);
    int64_t old_ns = 0, new_ns = 0;
    ARRAY_EACH (stake, &claim->stakes) {
        old_ns += stake->ns;
        stake->ns = figure_share(ns, old_ns, claim->ns) - new_ns;
        new_ns += stake->ns;
    }
    claim->ns = ns;
}

void claim_merge(Review *review, Claim *claim, const Claim *other)
{
    ARRAY_EACH (stake, &other->stakes)
        add_stake(review, claim, stake->moment, stake->ns, false);
    claim->estimated |= other->estimated && other->ns;
}

size_t claim_largest(const Claim *claims, size_t count)
{
    size_t largest = 0;
    for (size_t i = 1; i < count; i++)
        largest = claims[i].ns > claims[largest].ns ? i : largest;
    return largest;
}
