/* What gpu-sharing says, both of a job's ranks and of processes that no launcher numbered. Text
 * lives in the review's arena. */
#pragma once

#include "findings/command.h"
#include "findings/review.h"

/* The part of a process's start that queues. Driver init that takes longer than the context is a
 * cold driver, which all wait for at once. */
static inline int64_t sharing_set_up_ns(int64_t driver_init_ns, int64_t context_ns)
{
    return context_ns + smaller(driver_init_ns, context_ns);
}

/* What one of `count` processes on a GPU would take alone: one turn in their queue. */
int64_t sharing_alone_ns(int64_t quickest_ns, int64_t slowest_ns, int64_t count);
/* Stakes up to `ns` of the driver's init and of making contexts. */
void sharing_claim(Review *review, Claim *claim, int64_t ns);
/* Adds the advice to share under MPS, with a line if the typed command ran wholly on the GPU's
 * host. */
void sharing_advise_mps(Arena *arena, const CommandLine *line, Finding *finding);
