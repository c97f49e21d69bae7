/* known-cause: moments that fit an entry of the table of known causes. */
#include "base/text.h"
#include "findings/command.h"
#include "findings/known/advise.h"
#include "findings/rules.h"
#include "findings/wait/observed.h"
#include "model/samples/stack.h"

/* A start has thousands of briefer moments, such as failed probes, which no entry is about. */
#define LEAST_TESTED_NS (50 * MICROSECOND)

/* The time of one cause and one owner. */
typedef struct {
    const KnownCause *cause;
    const char *owner; /* NULL for the samples' own */
    Bucket bucket;
} Case;

typedef struct {
    Review *review;
    Matcher matcher;
    Map by_key;
    ARRAY(Case *) cases;
} Gatherer;

static Case *case_of(Gatherer *gatherer, const Moment *seen)
{
    Arena *scratch = gatherer->review->scratch;
    Scene scene = {.matcher = &gatherer->matcher, .moment = seen};
    ARRAY_EACH (cause, &known_table()->causes) {
        if (!scene_passes(&scene, &cause->test))
            continue;
        const char *owner = known_words(scratch, &scene, cause->owner);
        void **slot = map_at(scratch, &gatherer->by_key,
                             arena_printf(scratch, "%s %s", cause->id, owner ? owner : ""));
        if (!*slot) {
            Case *fresh = *slot = *ARRAY_PUSH(scratch, &gatherer->cases) = ARENA_NEW(scratch, Case);
            *fresh = (Case){.cause = cause, .owner = owner};
        }
        return *slot;
    }
    return NULL;
}

static void add_seen_part(Gatherer *gatherer, const Moment *moment, const Moment *seen, int64_t ns)
{
    ns = claim_moment_part(gatherer->review, &(Claim){0}, moment, ns);
    Case *found = ns > 0 ? case_of(gatherer, seen) : NULL;
    if (!found)
        return;
    Bucket *bucket = &found->bucket;
    *ARRAY_PUSH(gatherer->review->scratch, &bucket->seen_parts) = (SeenPart){moment, seen, ns};
    bucket->ns += ns;
    if (!bucket->longest || moment_ns(seen) > moment_ns(bucket->longest))
        bucket->longest = seen;
}

/* What no sample covers is tested as it is: an entry may need only its process. */
static void gather(Gatherer *gatherer, const Moment *moment)
{
    Moments seen = {0};
    int64_t unseen_ns = moment_ns(moment);
    if (!phase_is_sampled(moment->phase))
        sampled_within(gatherer->review->wait->sampled, moment, &seen);
    ARRAY_EACH (part, &seen) {
        add_seen_part(gatherer, moment, part, moment_ns(part));
        unseen_ns -= moment_ns(part);
    }
    add_seen_part(gatherer, moment, moment, unseen_ns);
}

static void say_callers(Review *review, Scene *scene, const KnownCause *cause, Finding *finding)
{
    const SampledStack *frame = scene_entry_frame(scene, &cause->test);
    const Observation *observation = scene->moment->observation;
    /* Blocked time has one call site, which is worth naming. CPU time that the entry matched by no
     * frame is spread over many functions, or lies in an interpreter. */
    if (!frame && observation && observation->target)
        frame = stack_culprit(observation->stack);
    if (frame && frame->line)
        finding_say(review->arena, &finding->evidence, "That was in %s.",
                    observed_frame(review, frame));
    observed_say_callers(review, finding, frame);
}

/* A launcher that pays the cost itself needs the variable too, and passes it on. */
static void finish_for_launcher(Review *review, const Bucket *bucket, Findings one)
{
    bool in_wrapper = false;
    ARRAY_EACH (seen_part, &bucket->seen_parts)
        in_wrapper |= seen_part->moment->program && seen_part->moment->relation == PHASE_WRAPPER;
    CommandLine line = command_of(review->wait->subject, review->wait);
    if (!in_wrapper || !line.typed.count)
        return;
    line.program = line.typed;
    line.in_job = false;
    known_advise(review->arena, &one, review->wait);
    command_finish(review->arena, one.items, &line);
}

static void add_finding(Gatherer *gatherer, const Case *found)
{
    Review *review = gatherer->review;
    Arena *arena = review->arena;
    const KnownCause *cause = found->cause;
    Finding *finding = bucket_finding(review, &found->bucket, FINDING_KNOWN_CAUSE);
    if (!finding)
        return;
    Scene scene = {
        .matcher = &gatherer->matcher, .moment = found->bucket.longest, .finding = finding};
    finding->cause = cause->id;
    if (found->owner) {
        finding->owner = (Owner){*found->owner == '/' ? OWNER_FILE : OWNER_PACKAGE,
                                 arena_strdup(arena, found->owner), NULL};
        finding->library = NULL;
    }
    finding->summary = known_words(arena, &scene, cause->summary);
    finding->evidence = known_words(arena, &scene, cause->evidence);
    if (!finding->evidence)
        finding_say(arena, &finding->evidence, "The cause is %s.", cause->id);
    ARRAY_EACH (cure, &cause->cures)
        if (scene_passes(&scene, &cure->test)) {
            known_give(arena, &scene, cure, finding);
            break;
        }
    say_callers(review, &scene, cause, finding);
    finish_for_launcher(review, &found->bucket, (Findings){finding, 1, 0});
}

void rule_known_cause(Review *review)
{
    Gatherer gatherer = {review, .matcher = {review->scratch, review->wait, NULL}};
    ARRAY_EACH (moment, &review->wait->moments)
        if (moment->observation || moment_ns(moment) >= LEAST_TESTED_NS)
            gather(&gatherer, moment);
    ARRAY_EACH (found, &gatherer.cases)
        add_finding(&gatherer, *found);
}
