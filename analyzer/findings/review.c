#include "findings/review.h"

#include "base/text.h"
#include "findings/baselines.h"
#include "model/wait/path.h"

static Balance *balance_of(const Review *review, const Piece *piece)
{
    return &review->balances[piece - review->process->timeline.items];
}

Review review_start(Arena *arena, Arena *scratch, const Process *process)
{
    Review review = {arena, scratch, process,
                     arena_alloc(scratch, process->timeline.count, sizeof(Balance)),
                     .end_ns = process->startup_end_ns};
    ARRAY_EACH (piece, &process->timeline)
        if (piece->phase != PHASE_FIRSTCALL)
            balance_of(&review, piece)->left_ns = piece->end_ns - piece->start_ns;
    return review;
}

static int64_t *left_of(const Review *review, const Moment *moment)
{
    return &review->moments_left_ns[moment - review->wait->moments.items];
}

Review review_start_wait(Arena *arena, Arena *scratch, const Wait *wait)
{
    Review review = review_start(arena, scratch, wait->subject);
    size_t count = wait->moments.count + wait->later_moments.count;
    review.wait = wait;
    review.end_ns = wait->end_ns;
    review.moments_left_ns = arena_alloc(scratch, count, sizeof(int64_t));
    for (const Moment *moment = wait->moments.items; moment < wait->moments.items + count; moment++)
        if (moment->phase != PHASE_FIRSTCALL)
            *left_of(&review, moment) = moment->end_ns - moment->start_ns;
    return review;
}

Claim *review_claims_by_library(Review *review)
{
    return arena_alloc(review->scratch, review->process->libraries.count, sizeof(Claim));
}

bool review_matters(const Review *review, const Claim *claim)
{
    const Process *process = review->process;
    const Wait *wait = review->wait;
    int64_t ns = claim->ns + claim->shared_ns;
    int64_t end_ns = larger(process->startup_end_ns, review->end_ns);
    int64_t elapsed_ns =
        larger(claim->end_ns, end_ns) - (wait ? wait->start_ns : process->origin_ns);
    int64_t percent = ns >= SECOND ? LEAST_PERCENT_OF_SECONDS : LEAST_PERCENT;
    return ns >= (claim->end_ns > process->startup_end_ns ? LEAST_LATER_COST_NS : LEAST_COST_NS) &&
           ns >= figure_share(elapsed_ns, claim->hard_to_cure ? 2 * percent : percent, 100);
}

/* As much of `ns` as lies before `end_ns`, if it is spread evenly over a stretch. */
static int64_t part_before(int64_t ns, int64_t start_ns, int64_t stretch_end_ns, int64_t end_ns)
{
    int64_t whole_ns = stretch_end_ns - start_ns;
    return figure_share(ns, smaller(larger(end_ns - start_ns, 0), whole_ns), whole_ns);
}

static int64_t left_to_stake(const Review *review, Stake stake)
{
    int64_t ns =
        stake.piece ? smaller(stake.ns, balance_of(review, stake.piece)->left_ns) : stake.ns;
    return stake.moment ? smaller(ns, *left_of(review, stake.moment)) : ns;
}

static void take(Review *review, Finding *finding, const Stake *stake)
{
    int64_t ns = left_to_stake(review, *stake);
    if (ns <= 0 || !(stake->piece || stake->moment))
        return;
    if (stake->piece) {
        Balance *balance = balance_of(review, stake->piece);
        *balance = (Balance){balance->left_ns - ns, finding->id, ns};
    }
    if (stake->moment)
        *left_of(review, stake->moment) -= ns;
    int64_t start_ns = stake->moment ? stake->moment->start_ns : stake->piece->start_ns;
    int64_t end_ns = stake->moment ? stake->moment->end_ns : stake->piece->end_ns;
    int64_t startup_end_ns = review->process->startup_end_ns;
    finding->cost_ns += ns;
    finding->startup_ns += part_before(ns, start_ns, end_ns, startup_end_ns);
    finding->wait_ns += part_before(ns, start_ns, end_ns, review->end_ns);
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
    return finding;
}

static int64_t add_stake(Review *review, Claim *claim, Stake stake)
{
    if ((stake.ns = left_to_stake(review, stake)) <= 0)
        return 0;
    *ARRAY_PUSH(review->scratch, &claim->stakes) = stake;
    claim->ns += stake.ns;
    claim->end_ns =
        larger(claim->end_ns, stake.moment ? stake.moment->end_ns : stake.piece->end_ns);
    claim->estimated |= stake.moment ? stake.moment->estimated : stake.piece->estimated;
    return stake.ns;
}

int64_t claim_part(Review *review, Claim *claim, const Piece *piece, int64_t ns)
{
    return add_stake(review, claim, (Stake){piece, ns, NULL});
}

/* While the subject waits for a child, the moment also takes from the piece that it waited in. */
static const Piece *subjects_piece(const Review *review, const Moment *moment)
{
    const Process *process = review->process;
    if (moment->process == process || moment->relation != PHASE_CHILD)
        return moment->process == process ? moment->piece : NULL;
    size_t index = path_piece_at(process, moment->start_ns);
    return index < process->timeline.count ? &process->timeline.items[index] : NULL;
}

int64_t claim_moment_part(Review *review, Claim *claim, const Moment *moment, int64_t ns)
{
    return add_stake(review, claim, (Stake){subjects_piece(review, moment), ns, moment});
}

int64_t claim_moment(Review *review, Claim *claim, const Moment *moment)
{
    return claim_moment_part(review, claim, moment, INT64_MAX);
}

int64_t claim_piece(Review *review, Claim *claim, const Piece *piece)
{
    return claim_part(review, claim, piece, INT64_MAX);
}

void claim_share(const Review *review, Claim *claim, const Piece *piece, FindingId id)
{
    const Balance *balance = balance_of(review, piece);
    if (balance->last_id != id)
        return;
    claim->shared_with = id;
    claim->shared_ns += balance->last_ns;
    claim->end_ns = larger(claim->end_ns, piece->end_ns);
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
        add_stake(review, claim, *stake);
    claim->estimated |= other->estimated && other->ns;
}

size_t claim_largest(const Claim *claims, size_t count)
{
    size_t largest = 0;
    for (size_t i = 1; i < count; i++)
        largest = claims[i].ns > claims[largest].ns ? i : largest;
    return largest;
}
