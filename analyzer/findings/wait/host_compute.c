/* host-compute: much of the wait is CPU time in one function, under one call, or in one
 * library or package. */
#include "base/text.h"
#include "findings/rules.h"
#include "findings/wait/observed.h"
#include "model/samples/stack.h"

enum {
    MOST_FINDINGS = 3,
    MOST_NAMED = 3
};

static const char *by_function(Arena *scratch, const Moment *seen)
{
    bool computes = seen->phase == PHASE_COMPUTE || seen->phase == PHASE_KERNEL;
    return computes && seen->observation && seen->owner.kind ? bucket_owner_key(scratch, seen)
                                                             : NULL;
}

static const char *by_library(Arena *scratch, const Moment *seen)
{
    return by_function(scratch, seen) ? seen->owner.library : NULL;
}

static const char *all_together(Arena *scratch, const Moment *seen)
{
    return by_function(scratch, seen) ? "computing" : NULL;
}

/* These keep a CPU busy while they wait. */
static const SampledStack *polling_call(const SampledStack *stack)
{
    static const char *const names[] = {"MPI_Barrier",    "PMPI_Barrier",
                                        "PMPI_Wait",      "PMPI_Recv",
                                        "PMPI_Probe",     "opal_progress",
                                        "MPIDI_CH3I_Pro", "ucp_worker_progress",
                                        "cuStreamSynch",  "cuCtxSynch",
                                        "cuEventSynch",   "GOMP_barrier",
                                        "__kmpc_barrier", NULL};
    return stack_find(stack, names);
}

static int64_t time_where(const Bucket *bucket, bool (*test)(const Moment *seen))
{
    int64_t ns = 0;
    ARRAY_EACH (seen_part, &bucket->seen_parts)
        ns += test(seen_part->seen) ? seen_part->ns : 0;
    return ns;
}

static bool is_in_kernel(const Moment *seen)
{
    return seen->phase == PHASE_KERNEL;
}

static bool is_polling(const Moment *seen)
{
    return polling_call(seen->observation->stack) != NULL;
}

static void advise(Review *review, Finding *finding, const Bucket *bucket)
{
    const SampledStack *culprit = stack_culprit(bucket->longest->observation->stack);
    bool is_python = code_is_python(culprit->function->file->kind);
    finding->actor = is_python ? ACTOR_USER : ACTOR_BUILDER;
    if (time_where(bucket, is_polling) > bucket->ns / 2) {
        finding_say(review->arena, &finding->evidence,
                    "That is a wait that keeps a CPU busy, and no work of its own.");
        finding->advice = "Look at what it waits for: another rank, thread, or the GPU.";
        finding->saves_nothing = true;
    }
}

static void describe_time(Review *review, Finding *finding, const Bucket *bucket, const char *who)
{
    Arena *arena = review->arena;
    int64_t kernel_ns =
        figure_share(finding->cost_ns, time_where(bucket, is_in_kernel), bucket->ns);
    finding->summary = arena_printf(arena, "computing in %s", who);
    finding_say(arena, &finding->evidence, "Samples found %s on a CPU for %s%s.", who,
                text_duration(arena, finding->cost_ns),
                kernel_ns > finding->cost_ns / 10 ? arena_printf(arena, ", %s of it in the kernel",
                                                                 text_duration(arena, kernel_ns))
                                                  : "");
}

static void describe_function(Review *review, Finding *finding, const Bucket *bucket)
{
    const SampledStack *usual = bucket_stack(review, bucket), *frame = stack_culprit(usual);
    const SampledStack *longest = stack_culprit(bucket->longest->observation->stack);
    bool has_one_place = frame && frame->function == longest->function;
    SampledStack anywhere = {.function = longest->function};
    describe_time(review, finding, bucket,
                  observed_frame(review, has_one_place ? frame : &anywhere));
    if (has_one_place) {
        if (usual != frame && *usual->function->name)
            finding_say(review->arena, &finding->evidence, "Most of that was in %s.",
                        observed_frame(review, usual));
        observed_say_callers(review, finding, frame);
    } else if (longest->line) {
        finding_say(review->arena, &finding->evidence, "The longest stretch was at line %lld.",
                    (long long)longest->line);
    } else if (frame) {
        finding_say(review->arena, &finding->evidence, "It has several callers, mostly under %s.",
                    observed_frame(review, frame));
        observed_say_callers(review, finding, frame);
    } else {
        finding_say(review->arena, &finding->evidence, "It has several callers.");
    }
}

/* Names the costliest functions: of one library, or of any if `library` is NULL. */
static void name_functions(Review *review, Finding *finding, const Buckets *functions,
                           const char *library)
{
    Arena *arena = review->arena;
    Strings names = {0};
    ARRAY_EACH (each, functions) {
        const Owner *owner = &(*each)->longest->owner;
        if (names.count < MOST_NAMED && owner->kind == OWNER_FUNCTION &&
            (*each)->ns >= finding->cost_ns / 20 &&
            (!library || text_equal(owner->library, library)))
            *ARRAY_PUSH(arena, &names) =
                arena_printf(arena, "%s (%s)", owner->name, text_duration(arena, (*each)->ns));
    }
    if (names.count)
        finding_say(arena, &finding->evidence, "Its costliest functions: %s.",
                    text_join(arena, &names, ", "));
}

static void finish(Review *review, Finding *finding, const Bucket *bucket)
{
    observed_say_place(review, finding, bucket);
    advise(review, finding, bucket);
}

static bool add_function(Review *review, const Bucket *bucket)
{
    Finding *finding = bucket_finding(review, bucket, FINDING_HOST_COMPUTE);
    if (finding) {
        describe_function(review, finding, bucket);
        finish(review, finding, bucket);
    }
    return finding;
}

static void add_library(Review *review, const Bucket *bucket, const Buckets *functions)
{
    Finding *finding = bucket_finding(review, bucket, FINDING_HOST_COMPUTE);
    if (!finding)
        return;
    const char *library = finding->owner.library;
    finding->owner =
        *library == '/' ? owner_library(library) : (Owner){OWNER_PACKAGE, library, NULL};
    describe_time(review, finding, bucket, finding->owner.name);
    name_functions(review, finding, functions, library);
    const SampledStack *frame = stack_culprit(bucket_stack(review, bucket));
    if (frame) {
        finding_say(review->arena, &finding->evidence, "Most of it lay under %s.",
                    observed_frame(review, frame));
        observed_say_callers(review, finding, frame);
    }
    finish(review, finding, bucket);
}

/* A stage whose time is spread over many functions is blamed on the call that holds them, since
 * "reading the data file" tells a user more than "converting a number". */
static void add_stage(Review *review, const Stage *stage)
{
    Buckets all = buckets_of_stage(review, all_together, stage);
    Buckets functions = buckets_of_stage(review, by_function, stage);
    if (!all.count || bucket_is_most_of(functions.items[0], all.items[0]))
        return;
    const Bucket *bucket = all.items[0];
    const SampledStack *call = stack_culprit(bucket_stack(review, bucket));
    Finding *finding = call && stack_is_telling(call) && !stack_is_main(call)
                           ? bucket_finding(review, bucket, FINDING_HOST_COMPUTE)
                           : NULL;
    if (!finding)
        return;
    finding->owner = stack_owner(review->arena, call, NULL);
    finding->library = *finding->owner.library == '/' ? finding->owner.library : NULL;
    describe_time(review, finding, bucket, observed_frame(review, call));
    observed_say_callers(review, finding, call);
    name_functions(review, finding, &functions, NULL);
    finish(review, finding, bucket);
}

void rule_host_compute(Review *review)
{
    ARRAY_EACH (stage, &review->wait->stages)
        if (stage->kind == STAGE_PROGRAM)
            add_stage(review, stage);
    size_t count = 0;

    Buckets functions = buckets_gather(review, by_function, NULL);
    while (count < MOST_FINDINGS && count < functions.count &&
           add_function(review, functions.items[count]))
        count++;
    functions = buckets_gather(review, by_function, NULL);
    Buckets libraries = buckets_gather(review, by_library, NULL);
    for (size_t i = 0; i < libraries.count && count + i <= MOST_FINDINGS; i++)
        add_library(review, libraries.items[i], &functions);
}
