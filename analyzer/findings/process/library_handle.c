/* library-handle: a library's handle or plan was made over and over, or its first was very slow. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/clues.h"
#include "findings/rules.h"
#include "model/process/handles.h"

static bool is_later_call(const Span *span, const void *entry)
{
    return span == handles_outermost_call(span, entry) && !(span->flags & SPAN_FIRST);
}

static void judge_repeats(Review *review, const Call *call, const Handles *handles)
{
    Arena *arena = review->arena;
    const Span *last = handles->last;
    if (handles->count <= handles->needed + SPARE_HANDLES || !known(handles->later_mean_ns))
        return;
    Claim claim = {.estimated = handles->needed > 1};
    claim_calls(review, &claim,
                figure_share(handles->later_mean_ns, handles->count - handles->needed, 1),
                PHASE_CUDA_CALLS, is_later_call, call->entry);
    Finding *finding =
        review_add(review, FINDING_LIBRARY_HANDLE, clue_caller(review->process, last), &claim);
    if (!finding)
        return;
    finding->actor = ACTOR_BUILDER;
    finding->summary = arena_printf(arena, "calling %s over and over", call->name);
    finding_say(arena, &finding->evidence,
                "%s was called %s times%s. The first call took %s, and each later one about %s, "
                "not counting what it took to destroy the result.",
                call->name, text_count(arena, handles->count), clue_from(review, last),
                text_duration(arena, call->first_ns), text_duration(arena, handles->later_mean_ns));
    finding->advice =
        strstr(call->name, "Plan")
            ? "Make one plan for each shape, outside timed code, and keep it."
            : "Create it once for each device and thread, outside timed code, and keep it.";
}

/* The first call may also be the one that starts CUDA, which is not the library's doing. */
static void judge_first(Review *review, const Call *call, const Handles *handles)
{
    Arena *arena = review->arena;
    Claim claim = {0};
    const Library *library = NULL;
    ARRAY_EACH (piece, &review->process->timeline) {
        if (!call->first || handles_outermost_call(piece->span, call->entry) != call->first ||
            phase_is_cuda_floor(piece->phase))
            continue;
        claim_piece(review, &claim, piece);
        library = piece->phase == PHASE_HANDLES && piece->library ? piece->library : library;
    }
    Finding *finding = claim.ns < SLOW_FIRST_HANDLE_NS
                           ? NULL
                           : review_add(review, FINDING_LIBRARY_HANDLE, library, &claim);
    if (!finding)
        return;
    finding->actor = ACTOR_BUILDER;
    finding->summary = arena_printf(arena, "the first %s", call->name);
    finding_say(arena, &finding->evidence, "The first %s%s spent %s setting the library up.",
                call->name, clue_from(review, call->first), text_duration(arena, claim.ns));
    if (known(handles->later_mean_ns))
        finding_say(arena, &finding->evidence, "Later ones took about %s.",
                    text_duration(arena, handles->later_mean_ns));
    finding->advice = "Every process that uses the library pays this once. Make the call only if "
                      "the run needs it, outside timed code, or early in another thread.";
}

void rule_library_handle(Review *review)
{
    ARRAY_EACH (call, &review->process->calls) {
        if (call->entry->role != ROLE_HANDLE)
            continue;
        Handles handles = handles_of(review->process, call);
        judge_repeats(review, call, &handles);
        judge_first(review, call, &handles);
    }
}
