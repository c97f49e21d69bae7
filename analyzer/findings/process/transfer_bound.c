/* transfer-bound: data kept coming back to the host, with little or no kernel work between. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/clues.h"
#include "findings/rules.h"
#include "model/process/transfers.h"

typedef struct {
    int64_t count, bytes, copying_ns, waiting_ns;
    const Span *last;
} Downloads;

static bool is_download(const Span *span, const void *context)
{
    (void)context;
    return span_is(span, ROLE_DOWNLOAD) && span->entry->api == API_DRIVER;
}

static Downloads count_downloads(const Process *process)
{
    Downloads downloads = {0};
    ARRAY_EACH (call, &process->calls) {
        figure_add(&downloads.waiting_ns, clue_wait_ns(call));
        if (call->entry->role != ROLE_DOWNLOAD || call->entry->api != API_DRIVER)
            continue;
        figure_add(&downloads.count, call->count - call->errors);
        figure_add(&downloads.bytes, call->entry->totals[CALLS_BYTES]);
        figure_add(&downloads.copying_ns, or_zero(call->total_ns) - clue_wait_ns(call));
    }
    downloads.last = transfers_last_download(process);
    return downloads;
}

void rule_transfer_bound(Review *review)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    Downloads downloads = count_downloads(process);
    int64_t launches = clue_driver_calls(process, ROLE_LAUNCH);
    if (downloads.count < LEAST_COPIES || !downloads.last ||
        downloads.waiting_ns > downloads.copying_ns / COPYING_PER_WAITING ||
        (launches > downloads.count / COPIES_PER_RARE_LAUNCH &&
         downloads.bytes / downloads.count < LEAST_COPY_BYTES))
        return;
    Claim claim = {0};
    claim_calls(review, &claim,
                figure_share(downloads.copying_ns, downloads.count - 1, downloads.count),
                PHASE_CUDA_CALLS, is_download, NULL);
    Finding *finding =
        review_add(review, FINDING_TRANSFER_BOUND, clue_caller(process, downloads.last), &claim);
    if (!finding)
        return;
    finding->actor = ACTOR_BUILDER;
    finding->summary = "copying data back to the host, with little work on the GPU";
    finding_say(arena, &finding->evidence, "%s copies brought %s to the host (%s%s), and %s.",
                text_count(arena, downloads.count), text_bytes(arena, downloads.bytes),
                clue_call_name(process, downloads.last), clue_from(review, downloads.last),
                launches ? arena_printf(arena, "the host waited only %s for %s",
                                        text_duration(arena, downloads.waiting_ns),
                                        text_counted(arena, launches, "launch", "launches"))
                         : "no kernel was launched: the computation is not on the GPU");
    finding->advice = "Keep the data on the GPU, compute there, and copy only the result. With a "
                      "library, check that every "
                      "object has a GPU type: one on the host pulls the others back.";
}
