/* stray-context: a context was made that ran nothing, while the work ran in another. */
#include "base/text.h"
#include "findings/clues.h"
#include "findings/rules.h"
#include "model/process/devices.h"

static void explain(Review *review, Finding *finding, const Span *context, int64_t count,
                    int64_t busy)
{
    Arena *arena = review->arena;
    const char *call = clue_call_name(review->process, context);
    bool elsewhere = context->amount && context->amount - 1 != busy;
    finding->actor = ACTOR_BUILDER;
    finding->summary =
        count > 1 ? "CUDA contexts that ran nothing" : "a CUDA context that ran nothing";
    finding_say(arena, &finding->evidence,
                "%s%s made a context%s%s that ran no kernel and no copy; the work ran %s.", call,
                clue_from(review, context),
                context->amount
                    ? arena_printf(arena, " on device %s", text_count(arena, context->amount - 1))
                    : "",
                context->thread ? ", in a thread of its own," : "",
                elsewhere ? arena_printf(arena, "on device %s", text_count(arena, busy))
                          : "in another");
    if (count > 1)
        finding_say(arena, &finding->evidence, "It is one of %s.", text_count(arena, count));
    if (elsewhere && context->amount == 1 && !strstr(call, "Ctx") && !strstr(call, "SetDevice")) {
        finding_say(arena, &finding->evidence,
                    "No device had been chosen yet, so the call went to device 0.");
        finding->advice =
            "Call cudaSetDevice before any other CUDA call, in every thread. Without a rebuild, "
            "show each process only its own GPU with CUDA_VISIBLE_DEVICES.";
    } else if (elsewhere) {
        finding->advice = "Touch only the device that the process uses. Questions about the others "
                          "need no context: use cudaGetDeviceProperties or NVML.";
    } else if (strstr(context->entry->name, "Primary")) {
        finding->advice = "Do the work in this context, the device's primary one, or make no call "
                          "of the CUDA runtime while no other is current.";
    } else {
        finding->advice = "Use the device's primary context (cuDevicePrimaryCtxRetain), which the "
                          "runtime shares. Questions about a device need no context at all.";
    }
}

void rule_stray_context(Review *review)
{
    const Process *process = review->process;
    int64_t busy = devices_of(review->scratch, process).busiest;
    /* A process that was stopped early might have used the context later. */
    if (!known(busy) || !process->complete)
        return;
    Claim claim = {0};
    const Span *first = NULL, *last = NULL;
    int64_t count = 0;
    ARRAY_EACH (piece, &process->timeline) {
        const Span *context = clue_within(piece->span, ROLE_CONTEXT);
        if (!context || !context_was_idle(process, context))
            continue;
        claim_piece(review, &claim, piece);
        first = first ? first : context;
        count += !last || context->index > last->index;
        last = !last || context->index > last->index ? context : last;
    }
    Finding *finding =
        first ? review_add(review, FINDING_STRAY_CONTEXT, clue_caller(process, first), &claim)
              : NULL;
    if (finding)
        explain(review, finding, first, count, busy);
}
