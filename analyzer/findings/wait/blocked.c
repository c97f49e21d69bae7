/* blocked: much of the wait is one sleep, lock, pipe, name look-up or connection. */
#include "base/text.h"
#include "findings/rules.h"
#include "findings/wait/observed.h"
#include "model/samples/stack.h"

enum {
    MOST_FINDINGS = 4
};

/* `activity` follows "went to", and `joint` stands between it and the file, peer or program. */
static const struct {
    const char *activity, *joint, *advice;
    Actor actor;
} words[CAUSE_COUNT] = {
    [CAUSE_OTHER] = {"waiting in the kernel", "for", "strace -T shows the call and its arguments.",
                     ACTOR_BUILDER},
    [CAUSE_WRITE] =
        {"writing", "to",
         "Write it to a local disk, or later, and leave out any fsync that is not needed.",
         ACTOR_USER},
    [CAUSE_SLEEP] = {"sleeping", "for",
                     "If it is a fixed delay, shorten or remove it. If it polls or retries, the "
                     "cause is whatever it is waiting to see.",
                     ACTOR_BUILDER},
    [CAUSE_LOCK] =
        {"waiting for a lock", "on",
         "Give each job its own copy of what the lock guards, such as a cache directory, "
         "or start after the holder has finished.",
         ACTOR_USER},
    [CAUSE_PIPE] = {"waiting on a pipe", "to", NULL, ACTOR_USER},
    [CAUSE_SOCKET] =
        {"waiting on a socket", "to",
         "The peer was slow to answer, or late. Look at that end, or keep a local copy "
         "of what it sends.",
         ACTOR_USER},
    [CAUSE_CONNECT] = {"connecting", "to",
                       "The peer is slow or cannot be reached, as is usual for the internet from a "
                       "compute node. Use the program's offline mode, or a proxy.",
                       ACTOR_USER},
    [CAUSE_NAME_LOOKUP] = {"looking up a name", "at",
                           "A name server is slow or cannot be reached. Use an address, or add the "
                           "name to /etc/hosts; the node's own name belongs there.",
                           ACTOR_SITE},
    [CAUSE_THREAD] =
        {"waiting on a lock or condition", "of",
         "None of its own threads was at work, so it waits for another process or for a "
         "timeout. See what that function waits for.",
         ACTOR_BUILDER},
    [CAUSE_POLL] = {"waiting for events", "on",
                    "It waited on several descriptors at once, or for a timeout. See what that "
                    "function waits for; strace -T -y names them.",
                    ACTOR_BUILDER},
    [CAUSE_SIGNAL] = {"waiting for a signal", "from", NULL, ACTOR_BUILDER},
    [CAUSE_DEVICE] =
        {"waiting for a device", "at",
         "If that is a terminal, it was waiting for input. Otherwise the device or its "
         "driver was slow.",
         ACTOR_SITE},
    [CAUSE_STOPPED] = {"being stopped", "by",
                       "A signal or a debugger had stopped it. Run it again for a true figure.",
                       ACTOR_USER},
};

static Cause cause_of(const Moment *seen)
{
    static const char *const resolvers[] = {"getaddrinfo", "gethostby", "getnameinfo", "getfqdn",
                                            NULL};
    /* With no samples, the shim still sees sleeps. */
    if (!seen->observation)
        return CAUSE_SLEEP;
    return stack_find(seen->observation->stack, resolvers) ? CAUSE_NAME_LOOKUP
                                                           : seen->observation->target->cause;
}

static const char *by_cause_and_owner(Arena *scratch, const Moment *seen)
{
    return seen->phase == PHASE_BLOCKED && words[cause_of(seen)].activity
               ? arena_printf(scratch, "%d %s", cause_of(seen), bucket_owner_key(scratch, seen))
               : NULL;
}

static void describe_target(Review *review, Finding *finding, const SampledTarget *target)
{
    Arena *arena = review->arena;
    if (target->cause == CAUSE_LOCK && target->other)
        finding_say(arena, &finding->evidence, "The lock was held by pid %lld%s%s.",
                    (long long)target->other, *target->detail ? ", " : "", target->detail);
    else if (target->cause == CAUSE_LOCK)
        finding_say(arena, &finding->evidence,
                    "Its holder is not known, and may be on another host.");
    else if (target->cause == CAUSE_PIPE && !target->other)
        finding_say(arena, &finding->evidence, "The other end is outside this command.");
    else if (target->cause == CAUSE_SOCKET && *target->detail)
        finding_say(arena, &finding->evidence,
                    "That is its own address: it waited for a peer to come.");
    else if (target->cause == CAUSE_WRITE && *target->detail)
        finding_say(arena, &finding->evidence, "The file system is %s.", target->detail);
}

static void describe(Review *review, Finding *finding, const Bucket *bucket)
{
    Arena *arena = review->arena;
    const Moment *seen = bucket->longest;
    const Observation *observation = seen->observation;
    const Owner *owner = &finding->owner;
    Cause cause = cause_of(seen);
    const SampledStack *frame = observation ? stack_culprit(observation->stack) : NULL;
    bool is_code = owner->kind == OWNER_FUNCTION || owner->kind == OWNER_LIBRARY;
    const char *where = frame ? observed_frame(review, frame) : is_code ? owner->name : NULL;
    const char *what = owner->kind && !is_code
                           ? arena_printf(arena, "%s %s %s", words[cause].activity,
                                          words[cause].joint, owner->name)
                           : words[cause].activity;
    const char *whole = where ? arena_printf(arena, "%s in %s", what, where) : what;
    const char *call = observation ? observation->target->call : "";
    finding->summary = is_code ? whole : what;
    finding_say(arena, &finding->evidence, "It spent %s %s%s%s.",
                text_duration(arena, finding->cost_ns), whole, *call ? ", by a call of " : "",
                call);
    observed_say_callers(review, finding, frame);
    if (observation)
        describe_target(review, finding, observation->target);
    observed_say_place(review, finding, bucket);
    finding->advice = words[cause].advice;
    finding->actor = words[cause].actor;
}

/* Within CUDA's own calls, waiting is usual. */
static bool may_block(Phase phase)
{
    return phase_is(phase, TRAIT_RUNS_OTHER_CODE);
}

void rule_blocked(Review *review)
{
    Buckets buckets = buckets_gather(review, by_cause_and_owner, may_block);
    for (size_t i = 0; i < buckets.count && i < MOST_FINDINGS; i++) {
        Finding *finding = bucket_finding(review, buckets.items[i], FINDING_BLOCKED);
        if (finding)
            describe(review, finding, buckets.items[i]);
    }
}
