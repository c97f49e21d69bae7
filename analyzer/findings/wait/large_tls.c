/* large-tls: every new thread had to be given, and to clear, much thread-local storage. */
#include "base/text.h"
#include "findings/rules.h"
#include "findings/wait/observed.h"

/* The library with most of it, if the moment went to making a thread in a process that has much. */
static const char *by_library(Arena *scratch, const Moment *seen)
{
    (void)scratch;
    if (!seen->process || !seen->observation || !phase_is(seen->phase, TRAIT_ON_CPU))
        return NULL;
    for (const SampledStack *frame = seen->observation->stack; frame; frame = frame->caller)
        if (strstr(frame->function->name, "pthread_create") ||
            strstr(frame->function->name, "_dl_allocate_tls"))
            return process_fact(seen->process, "largest_tls");
    return NULL;
}

static bool may_start_threads(Phase phase)
{
    return phase_is(phase, TRAIT_RUNS_OTHER_CODE);
}

static bool any_has_much(const Wait *wait)
{
    ARRAY_EACH (node, &wait->tree->nodes)
        if ((*node)->process && process_fact((*node)->process, "largest_tls"))
            return true;
    return false;
}

void rule_large_tls(Review *review)
{
    if (!any_has_much(review->wait))
        return;
    Arena *arena = review->arena;
    Buckets buckets = buckets_gather(review, by_library, may_start_threads);
    ARRAY_EACH (bucket, &buckets) {
        Finding *finding = bucket_finding(review, *bucket, FINDING_LARGE_TLS);
        if (!finding)
            continue;
        const Pairs *facts = &(*bucket)->longest->process->trace->facts;
        finding->library = pairs_get(facts, "largest_tls");
        finding->owner = owner_library(finding->library);
        const char *name = text_basename(finding->library);
        finding->summary =
            arena_printf(arena, "clearing the thread-local storage of %s, in pthread_create", name);
        finding_say(
            arena, &finding->evidence,
            "%s has %s of thread-local variables, which pthread_create clears for every new "
            "thread, whether it uses them or not.",
            name, text_bytes(arena, pairs_number(facts, "largest_tls_bytes")));
        observed_say_place(review, finding, *bucket);
        finding->actor = ACTOR_BUILDER;
        finding->advice = "Put the large arrays on the heap, and keep only a pointer to them in "
                          "thread-local storage. Until then, start fewer threads.";
    }
}
