/* slow-read: much of the wait is reading one file, or many on one file system. */
#include "base/mounts.h"
#include "base/text.h"
#include "findings/rules.h"
#include "findings/wait/observed.h"
#include "model/samples/stack.h"

enum {
    MOST_FILES = 3
};

typedef struct {
    int64_t by_cause[CAUSE_METADATA + 1], bytes, files;
    Cause most;

} Reading;

static const char *by_file_system(Arena *scratch, const Moment *seen)
{
    (void)scratch;
    return seen->phase == PHASE_READ && seen->observation ? seen->observation->target->detail
                                                          : NULL;
}

static const char *by_file(Arena *scratch, const Moment *seen)
{
    return by_file_system(scratch, seen) && *seen->observation->target->path
               ? seen->observation->target->path
               : NULL;
}

/* The deepest directory that three quarters of the time was spent under. */
static const char *usual_directory(Review *review, const Bucket *bucket)
{
    Map times = {0};
    const char *best = "/";
    ARRAY_EACH (seen_part, &bucket->seen_parts) {
        char *path = arena_strdup(review->scratch, seen_part->seen->observation->target->path);
        for (char *slash; (slash = strrchr(path, '/')) && (size_t)(slash - path) > strlen(best);) {
            *slash = '\0';
            void **slot = map_at(review->scratch, &times, path);
            int64_t *ns = *slot = *slot ? *slot : ARENA_NEW(review->scratch, int64_t);
            *ns += seen_part->ns;
            best = *ns >= bucket->ns / 4 * 3 ? arena_strdup(review->arena, path) : best;
        }
    }
    return best;
}

static Reading add_up(Review *review, const Bucket *bucket)
{
    Reading reading = {.most = CAUSE_READ};
    Map paths = {0};
    ARRAY_EACH (seen_part, &bucket->seen_parts) {
        const Observation *observation = seen_part->seen->observation;
        const char *path = observation->target->path;
        Cause cause = observation->target->cause;
        reading.by_cause[cause == CAUSE_PAGING ? CAUSE_PAGE_FAULT : cause] += seen_part->ns;
        figure_add(&reading.bytes, observation->bytes);
        if (*path)
            map_at(review->scratch, &paths, path);
    }
    reading.files = (int64_t)paths.count;
    for (Cause cause = CAUSE_RUNNING; cause <= CAUSE_METADATA; cause++)
        reading.most =
            reading.by_cause[cause] > reading.by_cause[reading.most] ? cause : reading.most;
    return reading;
}

static void describe(Review *review, Finding *finding, const Bucket *bucket, const Reading *reading,
                     const char *what)
{
    static const char *const verbs[] = {[CAUSE_RUNNING] = "Reading",
                                        [CAUSE_READ] = "Reading",
                                        [CAUSE_PAGE_FAULT] = "Paging in",
                                        [CAUSE_METADATA] = "Opening or looking up"};
    Arena *arena = review->arena;
    const char *file_system = bucket->longest->observation->target->detail, *rate = "";
    if (reading->bytes && reading->most != CAUSE_METADATA)
        rate = arena_printf(arena, ": about %s, at %s/s", text_bytes(arena, reading->bytes),
                            text_bytes(arena, figure_share(reading->bytes, SECOND, bucket->ns)));
    finding->summary = arena_printf(arena, "reading %s", what);
    finding_say(arena, &finding->evidence, "%s %s%s%s%s took %s%s.", verbs[reading->most], what,
                *file_system ? " (on " : "", file_system, *file_system ? ")" : "",
                text_duration(arena, finding->cost_ns), rate);
    if (reading->most == CAUSE_RUNNING)
        finding_say(arena, &finding->evidence,
                    "Most of that was the kernel's copying, and no wait for storage.");
    const SampledStack *frame = stack_culprit(bucket_stack(review, bucket));
    if (frame)
        finding_say(arena, &finding->evidence, "The reader was %s.", observed_frame(review, frame));
    /* All ranks may read one file, so it is the function that tells this rank's work apart. */
    if (frame && finding->others_in)
        finding->summary =
            arena_printf(arena, "%s in %s", finding->summary, observed_frame(review, frame));
    observed_say_callers(review, finding, frame);
    observed_say_place(review, finding, bucket);
}

static void advise(Finding *finding, const Reading *reading)
{
    static const char *const advice[] = {
        [CAUSE_RUNNING] = "Faster storage would not help. Read less of it at the start, or map it "
                          "with mmap in place of copying it.",
        [CAUSE_READ] = "Copy it to local or faster storage before the job, or read less of it at "
                       "the start. Large reads in order are the quickest.",
        [CAUSE_PAGE_FAULT] = "It is mapped, so each piece is fetched when it is first touched. If "
                             "most of it is used, read it through in order first (cat FILE "
                             ">/dev/null), or load it without mmap. Or copy it to a local disk.",
        [CAUSE_METADATA] = "Each look-up waits for the file system. Use fewer and larger files, or "
                           "copy them to a local disk. If it is one file, another process may hold "
                           "a lease on it."};
    finding->actor = ACTOR_USER;
    finding->advice =
        reading->files > 1 && reading->most != CAUSE_RUNNING && reading->most != CAUSE_METADATA
            ? "If this was their first use on this node, the next start will find them in memory. "
              "If every job starts cold, copy them to a local disk first, or pack them into one "
              "image."
            : advice[reading->most];
}

/* slow-storage takes every wait for a file server or an image. It may leave other time in the same
 * span, from which these samples must not be paid a second time. */
static bool is_in_slow_storage(const Review *review, const Bucket *bucket)
{
    const SampledTarget *target = bucket->longest->observation->target;
    if (target->cause == CAUSE_RUNNING ||
        !(mount_type_is_shared(target->detail) || mount_type_is_image(target->detail)))
        return false;
    ARRAY_EACH (finding, &review->findings)
        if (finding->id == FINDING_SLOW_STORAGE)
            return true;
    return false;
}

static void add_finding(Review *review, const Bucket *bucket)
{
    Arena *arena = review->arena;
    Finding *finding = is_in_slow_storage(review, bucket)
                           ? NULL
                           : bucket_finding(review, bucket, FINDING_SLOW_READ);
    if (!finding)
        return;
    Reading reading = add_up(review, bucket);
    const char *what = finding->owner.kind == OWNER_FILE ? finding->owner.name : "files";
    if (reading.files > 1) {
        finding->owner = (Owner){OWNER_FILE, usual_directory(review, bucket), NULL};
        what = arena_printf(arena, "at least %s files, mostly under %s",
                            text_count(arena, reading.files), finding->owner.name);
    } else if (finding->owner.kind == OWNER_FILE && reading.most == CAUSE_PAGE_FAULT) {
        *ARRAY_PUSH(arena, &finding->remedy.preread) = what;
    }
    describe(review, finding, bucket, &reading, what);
    advise(finding, &reading);
}

/* Reads by the loader and by constructors are left to the slow-storage rule. */
static bool may_read(Phase phase)
{
    return phase_is(phase, TRAIT_RUNS_OTHER_CODE) && !phase_is(phase, TRAIT_LOADING);
}

void rule_slow_read(Review *review)
{
    Buckets files = buckets_gather(review, by_file, may_read);
    for (size_t i = 0; i < files.count && i < MOST_FILES; i++)
        add_finding(review, files.items[i]);
    Buckets file_systems = buckets_gather(review, by_file_system, may_read);
    ARRAY_EACH (bucket, &file_systems)
        add_finding(review, *bucket);
}
