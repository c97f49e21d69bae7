/* The ledger that keeps findings from counting any time twice. A rule does not compute a cost by
 * itself. It builds a Claim, which is a list of Stakes: so much time in this moment of the run, so
 * much in that one. The finding's cost is the part of the claim that no earlier finding has taken.
 * Findings live in `arena`, and claims in `scratch`. */
#pragma once

#include "findings/finding.h"
#include "model/wait/wait.h"

typedef struct {
    int64_t left_ns;
    FindingId last_id; /* of the latest finding to take from the moment, and what it took */
    int64_t last_ns;
} Balance;

typedef struct {
    Arena *arena, *scratch;
    const Wait *wait;
    /* What a rule of scope PROCESS looks at: the subject, or another process on the path. */
    const Node *node;
    const Process *process;
    /* The time of the other processes that run the same program, as a percentage of this process's.
     * Each of its costs is probably repeated in that proportion. */
    int64_t copies_percent;
    Balance *ledger; /* one for each moment of wait->run */
    Findings findings;
} Review;

typedef struct {
    const Moment *moment; /* of wait->run */
    int64_t ns;
} Stake;

/* A zeroed claim is empty. It takes nothing until review_add() accepts it. */
typedef struct {
    ARRAY(Stake) stakes;
    int64_t ns, end_ns;
    bool estimated;
    bool hard_to_cure;     /* so it must be twice as large to be worth a finding */
    FindingId shared_with; /* see claim_share() */
    int64_t shared_ns;
} Claim;

typedef bool SpanTest(const Span *span, const void *context);

/* No time before `from_ns` can be claimed. */
Review review_start(Arena *arena, Arena *scratch, const Wait *wait, int64_t from_ns);
/* An empty claim for each library, by its index. */
Claim *review_claims_by_library(Review *review);
/* What no finding has taken yet of a moment of wait->run. */
int64_t review_left_ns(const Review *review, const Moment *moment);
/* Whether a claim is large enough for a finding, relative to how long the run had lasted when the
 * claimed time ended. */
bool review_matters(const Review *review, const Claim *claim);
/* Takes the claim's time and returns a finding to fill in, valid until the next call; or takes
 * nothing and returns NULL, if the claim is too small for a finding. `library` may be NULL. */
Finding *review_add(Review *review, FindingId id, const Library *library, const Claim *claim);

/* Stakes what is left of a moment of review->wait, or at most `ns` of it, and returns how much. */
int64_t claim_moment(Review *review, Claim *claim, const Moment *moment);
int64_t claim_moment_part(Review *review, Claim *claim, const Moment *moment, int64_t ns);
/* The same for the moments of a piece of review->process, with the children that it waited for. */
int64_t claim_piece(Review *review, Claim *claim, const Piece *piece);
int64_t claim_part(Review *review, Claim *claim, const Piece *piece, int64_t ns);
/* For a second cure of the same time: notes what the finding `id` has taken of the piece. */
void claim_share(const Review *review, Claim *claim, const Piece *piece, FindingId id);
/* Stakes up to `ns` for calls of which only a total is known: first the spans that pass the test,
 * then the time of calls too brief or too many to have spans, which the timeline books as `phase`.
 */
void claim_calls(Review *review, Claim *claim, int64_t ns, Phase phase, SpanTest *test,
                 const void *context);
/* Shrinks every stake alike, so that the claim comes to at most `ns`. */
void claim_limit(Claim *claim, int64_t ns);
void claim_merge(Review *review, Claim *claim, const Claim *other);
/* The index of the largest of `count` claims. */
size_t claim_largest(const Claim *claims, size_t count);
