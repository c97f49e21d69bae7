/* library-handle: a library's handle or plan was made over and over, or its first was very slow. */
#include "base/text.h"
#include "rules/clues.h"
#include "rules/rules.h"

enum {
    /* One for each thread and device is what the libraries ask for, and a few more do no harm. */
    SPARE_HANDLES = 4,
    SLOW_FIRST_NS = 150 * MILLISECOND
};

static bool is_later_call(const Span *span, const void *entry)
{
    return span->entry == entry && !(span->flags & SPAN_FIRST);
}

static int64_t handles_needed(Review *review, const Call *call)
{
    const Trace *trace = review->process->trace;
    bool *seen = arena_alloc(review->scratch, trace->thread_ids.count, sizeof *seen);
    int64_t threads = 0, devices = 0;
    ARRAY_EACH (span, &trace->spans) {
        if ((*span)->entry == call->entry && !seen[(*span)->thread]) {
            seen[(*span)->thread] = true;
            threads++;
        }
    }
    ARRAY_EACH (device, &trace->devices)
        devices += (*device)->contexts > 0;
    return larger(threads, devices);
}

static const Span *last_span(const Process *process, const Call *call)
{
    const Span *last = NULL;
    ARRAY_EACH (span, &process->trace->spans)
        last = (*span)->entry == call->entry ? *span : last;
    return last;
}

static void judge_repeats(Review *review, const Call *call)
{
    Arena *arena = review->arena;
    int64_t needed = larger(handles_needed(review, call), 1);
    if (call->count <= needed + SPARE_HANDLES || !known(call->later_mean_ns))
        return;
    Claim claim = {.estimated = needed > 1};
    claim_calls(review, &claim, figure_share(call->later_mean_ns, call->count - needed, 1),
                PHASE_CUDA_CALLS, is_later_call, call->entry);
    const Span *last = last_span(review->process, call);
    Finding *finding =
        review_add(review, "library-handle", clue_caller(review->process, last), &claim);
    if (!finding)
        return;
    finding->actor = ACTOR_BUILDER;
    finding->summary = arena_printf(arena, "calling %s over and over", call->name);
    finding_say(arena, &finding->evidence,
                "%s was called %s times%s. The first call took %s, and each later one about %s, "
                "not counting what it took to destroy the result.",
                call->name, text_count(arena, call->count), clue_from(review, last),
                text_duration(arena, call->first_ns), text_duration(arena, call->later_mean_ns));
    finding->advice =
        strstr(call->name, "Plan")
            ? "Make one plan for each shape, outside timed code, and keep it."
            : "Create it once for each device and thread, outside timed code, and keep it.";
}

/* The first call may also be the one that starts CUDA, which is not the library's doing. */
static void judge_first(Review *review, const Call *call)
{
    Arena *arena = review->arena;
    Claim claim = {0};
    const Library *library = NULL;
    ARRAY_EACH (piece, &review->process->timeline) {
        if (!call->first || clue_within(piece->span, ROLE_HANDLE) != call->first ||
            phase_is_cuda_floor(piece->phase))
            continue;
        claim_piece(review, &claim, piece);
        library = piece->phase == PHASE_HANDLES && piece->library ? piece->library : library;
    }
    Finding *finding =
        claim.ns < SLOW_FIRST_NS ? NULL : review_add(review, "library-handle", library, &claim);
    if (!finding)
        return;
    finding->actor = ACTOR_BUILDER;
    finding->summary = arena_printf(arena, "the first %s", call->name);
    finding_say(arena, &finding->evidence, "The first %s%s spent %s setting the library up.",
                call->name, clue_from(review, call->first), text_duration(arena, claim.ns));
    if (known(call->later_mean_ns))
        finding_say(arena, &finding->evidence, "Later ones took about %s.",
                    text_duration(arena, call->later_mean_ns));
    finding->advice = "Every process that uses the library pays this once. Make the call only if "
                      "the run needs it, outside timed code, or early in another thread.";
}

void rule_library_handle(Review *review)
{
    ARRAY_EACH (call, &review->process->calls) {
        if (call->entry->role != ROLE_HANDLE)
            continue;
        judge_repeats(review, call);
        judge_first(review, call);
    }
}
