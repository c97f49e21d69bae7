/* async-wait: a copy or a free looks slow, but was waiting for kernels launched before it. */
#include "base/text.h"
#include "findings/clues.h"
#include "findings/cures.h"
#include "findings/rules.h"
#include "model/process/transfers.h"

enum {
    LEAST_WAIT_NS = MILLISECOND /* a call that never waits longer misleads no timer */
};

/* In the words of the program's own language, or NULL if those are not known. */
static const char *synchronising_call(const Python *python)
{
    return !python->version                       ? "cudaDeviceSynchronize();"
           : python_find_package(python, "torch") ? "torch.cuda.synchronize()"
           : python_find_package(python, "cupy")  ? "cupy.cuda.Device().synchronize()"
                                                  : NULL;
}

static void explain(Review *review, Finding *finding, const Call *call, const Span *longest)
{
    Arena *arena = review->arena;
    const char *name = clue_call_name(review->process, longest);
    int64_t count = call->entry->totals[CALLS_AFTER_LAUNCH];
    finding->actor = ACTOR_BUILDER;
    finding->summary = arena_printf(arena, "%s waiting for earlier kernels", name);
    finding_say(
        arena, &finding->evidence,
        "%s%s took %s%s, but it is not slow: it waited for %s that nothing had synchronised with.",
        name, clue_from(review, longest), text_duration(arena, longest->net_ns),
        longest->amount ? arena_printf(arena, " for %s", text_bytes(arena, longest->amount)) : "",
        text_counted(arena, longest->result, "earlier launch", "earlier launches"));
    if (count > 1)
        finding_say(arena, &finding->evidence, "It was one of %s such calls.",
                    text_count(arena, count));
    finding->saves_nothing = true;
    finding->advice =
        "Synchronise before reading a clock, or time with CUDA events: a launch returns at once, "
        "so a timer around launches misses their work. Only faster kernels would save this time.";
    finding->command = synchronising_call(&review->process->python);
}

void rule_async_wait(Review *review)
{
    ARRAY_EACH (call, &review->process->calls) {
        int64_t wait_ns = call->entry->role == ROLE_SYNC ? 0 : clue_wait_ns(call);
        const Span *longest = wait_ns ? transfers_longest_wait(review->process, call) : NULL;
        const Library *caller = longest ? clue_caller(review->process, longest) : NULL;
        /* cuBLAS and its kin wait for results of their own, which the user cannot change. */
        if (!longest || longest->net_ns < LEAST_WAIT_NS ||
            (caller && cure_is_nvidia_library(caller->name)))
            continue;
        Claim claim = {.estimated =
                           wait_ns <
                           figure_share(call->entry->totals[CALLS_AFTER_LAUNCH_NS], 99, 100)};
        claim_calls(review, &claim, wait_ns, PHASE_CUDA_CALLS, transfers_follows_launches,
                    call->entry);
        Finding *finding = review_add(review, FINDING_ASYNC_WAIT, caller, &claim);
        if (finding)
            explain(review, finding, call, longest);
    }
}
