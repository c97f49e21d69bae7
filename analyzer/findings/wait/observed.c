#include "findings/wait/observed.h"

#include "base/text.h"
#include "findings/baselines.h"
#include "findings/wait/programs.h"
#include "model/samples/stack.h"

enum {
    MOST_CALLERS = 3,
    MOST_PERCENT = 75 /* of a bucket, which is "most" of it */
};

typedef struct {
    Review *review;
    BucketKey *key;
    Map by_key;
    Buckets buckets;
} Gatherer;

static void add_seen_part(Gatherer *gatherer, const Moment *moment, const Moment *seen)
{
    Arena *scratch = gatherer->review->scratch;
    const char *key = gatherer->key(scratch, seen);
    int64_t ns =
        key ? claim_moment_part(gatherer->review, &(Claim){0}, moment, moment_ns(seen)) : 0;
    if (!ns)
        return;
    void **slot = map_at(scratch, &gatherer->by_key, key);
    if (!*slot)
        *slot = *ARRAY_PUSH(scratch, &gatherer->buckets) = ARENA_NEW(scratch, Bucket);
    Bucket *bucket = *slot;
    *ARRAY_PUSH(scratch, &bucket->seen_parts) = (SeenPart){moment, seen, ns};
    bucket->ns += ns;
    if (!bucket->longest || moment_ns(seen) > moment_ns(bucket->longest))
        bucket->longest = seen;
}

static int by_time(const void *left, const void *right)
{
    const Bucket *a = *(Bucket *const *)left, *b = *(Bucket *const *)right;
    return a->ns != b->ns ? ORDER(b->ns, a->ns) : ORDER(a->longest->start_ns, b->longest->start_ns);
}

static Buckets gather(Review *review, const Moments *moments, BucketKey *key,
                      bool (*is_opened)(Phase))
{
    Gatherer gatherer = {review, .key = key};
    ARRAY_EACH (moment, moments) {
        Phase phase = moment->phase;
        Moments seen = {0};
        if (phase_is_sampled(phase))
            add_seen_part(&gatherer, moment, moment);
        else if (is_opened && is_opened(phase))
            sampled_within(review->wait->sampled, moment, &seen);
        ARRAY_EACH (part, &seen)
            add_seen_part(&gatherer, moment, part);
    }
    ARRAY_SORT(&gatherer.buckets, by_time);
    return gatherer.buckets;
}

Buckets buckets_gather(Review *review, BucketKey *key, bool (*is_opened)(Phase))
{
    return gather(review, &review->wait->moments, key, is_opened);
}

Buckets buckets_of_stage(Review *review, BucketKey *key, const Stage *stage)
{
    Moments moments = moments_between(&review->wait->moments, stage->start_ns, stage->end_ns);
    return gather(review, &moments, key, NULL);
}

Finding *bucket_finding(Review *review, const Bucket *bucket, FindingId id)
{
    Claim claim = {0};
    ARRAY_EACH (seen_part, &bucket->seen_parts) {
        claim_moment_part(review, &claim, seen_part->moment, seen_part->ns);
        claim.estimated |= seen_part->seen->estimated;
    }
    Finding *finding = claim.ns >= LEAST_SAMPLED_NS ? review_add(review, id, NULL, &claim) : NULL;
    if (!finding)
        return NULL;
    finding->owner = bucket->longest->owner;
    if (finding->owner.library && *finding->owner.library == '/')
        finding->library = finding->owner.library;
    return finding;
}

bool bucket_is_most_of(const Bucket *part, const Bucket *whole)
{
    return part->ns >= figure_share(whole->ns, MOST_PERCENT, 100);
}

const char *bucket_owner_key(Arena *scratch, const Moment *seen)
{
    const Owner *owner = &seen->owner;
    return arena_printf(scratch, "%d %s %s", owner->kind, owner->name ? owner->name : "",
                        owner->library ? owner->library : "");
}

const SampledStack *bucket_stack(Review *review, const Bucket *bucket)
{
    Map times = {0};
    const SampledStack *best = NULL;
    int64_t stacked_ns = 0;
    ARRAY_EACH (seen_part, &bucket->seen_parts)
        stacked_ns +=
            seen_part->seen->observation && seen_part->seen->observation->stack ? seen_part->ns : 0;
    ARRAY_EACH (seen_part, &bucket->seen_parts) {
        const Observation *observation = seen_part->seen->observation;
        for (const SampledStack *frame = observation ? observation->stack : NULL;
             frame && (!best || frame->depth > best->depth); frame = frame->caller) {
            char key[32];
            snprintf(key, sizeof key, "%p", (const void *)frame);
            void **slot = map_at(review->scratch, &times, key);
            int64_t *ns = *slot = *slot ? *slot : ARENA_NEW(review->scratch, int64_t);
            *ns += seen_part->ns;
            best = *ns >= figure_share(stacked_ns, MOST_PERCENT, 100) ? frame : best;
        }
    }
    return best;
}

/* The frame's Python package, or else its file's name. */
static const char *home_of(const SampledStack *frame)
{
    const SampledFile *file = frame->function->file;
    return *file->package ? file->package : text_basename(file->path);
}

const char *observed_frame(Review *review, const SampledStack *frame)
{
    const SampledFile *file = frame->function->file;
    const char *name = stack_frame_name(review->arena, frame), *base = text_basename(file->path);
    if (frame->line && text_starts_with(name, "top level of "))
        return arena_printf(review->arena, "line %lld of %s", (long long)frame->line,
                            name + strlen("top level of "));
    if (frame->line)
        return arena_printf(review->arena, "%s (%s:%lld)", name, base, (long long)frame->line);
    if (!*frame->function->name)
        return name;
    return arena_printf(review->arena, "%s (%s)", name, home_of(frame));
}

void observed_say_callers(Review *review, Finding *finding, const SampledStack *frame)
{
    Strings names = {0};
    const SampledStack *script = frame ? stack_script(frame->caller) : NULL, *last = frame;
    for (const SampledStack *caller = frame ? frame->caller : NULL;
         caller && names.count < MOST_CALLERS; caller = caller->caller) {
        if (!stack_is_telling(caller) || caller->function == last->function ||
            text_equal(last->function->name, "MAIN__"))
            continue;
        bool has_same_home = names.count && !caller->line && !last->line &&
                             text_equal(home_of(caller), home_of(last));

        *ARRAY_PUSH(review->scratch, &names) = has_same_home
                                                   ? stack_frame_name(review->arena, caller)
                                                   : observed_frame(review, caller);
        last = caller;
        script = script == caller ? NULL : script;
    }
    if (names.count)
        finding_say(review->arena, &finding->evidence, "That was called from %s.",
                    text_join(review->arena, &names, ", from "));
    if (script)
        finding_say(review->arena, &finding->evidence, "Your own code led there at %s.",
                    observed_frame(review, script));
}

static const Span *span_around(const Moment *moment)
{
    const Span *span = moment->span;
    while (span && span->entry && span->entry->api == API_PROCESS)
        span = span->parent;
    return span;
}

void observed_say_place(Review *review, Finding *finding, const Bucket *bucket)
{
    const Moment *moment = bucket->longest;
    const Span *span = span_around(moment);
    int64_t in_span_ns = 0, in_node_ns = 0, most_ns = figure_share(bucket->ns, MOST_PERCENT, 100);
    ARRAY_EACH (seen_part, &bucket->seen_parts) {
        in_span_ns += span_around(seen_part->seen) == span ? seen_part->ns : 0;
        in_node_ns += seen_part->seen->node == moment->node ? seen_part->ns : 0;
    }
    if (span && moment->process && in_span_ns >= most_ns)
        finding_say(review->arena, &finding->evidence, "That was within %s.",
                    process_span_name(review->arena, moment->process, span));
    /* others_name() names the programs that have findings of their own. */
    if (moment->program && !programs_has_own_findings(moment->program) && in_node_ns >= most_ns)
        finding_say(review->arena, &finding->evidence, "The process was %s, pid %lld.",
                    moment->node->name, (long long)moment->node->pid);
}
