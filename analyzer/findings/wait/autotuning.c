/* autotuning: cuDNN or Triton timed several algorithms for each new shape, to choose the fastest.
 */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/clues.h"
#include "findings/rules.h"
#include "findings/wait/python.h"
#include "model/process/frameworks.h"

#define TRITON_KEEPS "TRITON_CACHE_AUTOTUNING"

#define LONGEST_TUNING_PAUSE_NS SECOND

enum {
    ONE_FUNCTION_BYTES = 4096 /* calls from so near one another are taken to be in one function */
};

/* The loop in which cuDNN's plans are timed: it waits for the device, runs one between two events,
 * waits for the second, and reads the time. */
typedef struct {
    const Site *site; /* of the wait for the event; NULL if there is no such loop */
    int64_t start_ns, end_ns, trials;
} Timing;

static bool is_cudnn(const Library *library)
{
    return library && text_starts_with(library->name, "libcudnn");
}

static const Site *wait_site(const Process *process, const Span *span, const char *ending)
{
    bool is_call = span_is(span, ROLE_SYNC) && !span_is(span->parent, ROLE_SYNC);
    return is_call && text_ends_with(span->entry->name, ending) ? process_site(process, span)
                                                                : NULL;
}

static bool is_near(const Site *a, const Site *b)
{
    return a && b && a->library == b->library &&
           (a->offset > b->offset ? a->offset - b->offset : b->offset - a->offset) <
               ONE_FUNCTION_BYTES;
}

/* PyTorch has the loop compiled in, from cuDNN's front end. A program's own timing goes through
 * other libraries. */
static Timing find_timing(const Process *process)
{
    Timing timing = {0};
    ARRAY_EACH (call, &process->calls)
        if (text_starts_with(call->name, "cuEventElapsedTime"))
            timing.trials += call->count;
    if (timing.trials < LEAST_TUNING_TRIALS || !process_find_call(process, "cudnnCreate"))
        return timing;
    const Site *device_wait = NULL;
    ARRAY_EACH (span, &process->trace->spans) {
        const Site *site = wait_site(process, *span, "DeviceSynchronize");
        device_wait = site ? site : device_wait;
        site = wait_site(process, *span, "EventSynchronize");
        if (site &&
            (is_cudnn(site->library) || (text_starts_with(site->library->name, "libtorch_cuda") &&
                                         is_near(site, device_wait)))) {
            timing.start_ns = timing.site ? timing.start_ns : (*span)->start_ns;
            timing.site = site;
            timing.end_ns = (*span)->end_ns;
        }
    }
    return timing;
}

/* Some plans are compiled before they can be timed. Not every trial has a span, so one that is
 * compiled soon after the last is taken for part of the search, and extends it. */
static bool compiles_a_plan(const Process *process, const Piece *piece, Timing *timing)
{
    const Span *call = clue_within(piece->span, ROLE_COMPILE);
    if (!call || call->start_ns > timing->end_ns + LONGEST_TUNING_PAUSE_NS ||
        !is_cudnn(process_library(process, call->caller)))
        return false;
    timing->end_ns = larger(timing->end_ns, call->end_ns);
    return true;
}

static void review_cudnn(Review *review)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    Timing timing = find_timing(process);
    Claim claim = {.estimated = true};
    int64_t compile_ns = 0;
    if (!timing.site)
        return;
    /* Most waits are too brief for a span. Each trial has two, of about the same length. */
    const Call *waits = process_find_call(process, "cuEventSynchronize");
    int64_t left_ns = waits ? 2 * or_zero(waits->total_ns) : 0;
    ARRAY_EACH (piece, &process->timeline) {
        bool may_be_trial =
            piece->span ? span_is(piece->span, ROLE_SYNC) &&
                              is_near(process_site(process, piece->span), timing.site)
                        : piece->phase == PHASE_CUDA_CALLS && piece->start_ns >= timing.start_ns;
        if (compiles_a_plan(process, piece, &timing))
            compile_ns += claim_piece(review, &claim, piece);
        else if (may_be_trial)
            left_ns -= claim_part(review, &claim, piece, left_ns);
    }
    Finding *finding = review_add(review, FINDING_AUTOTUNING,
                                  process_find_library(process, "libcudnn.so"), &claim);
    if (!finding)
        return;
    finding->actor = ACTOR_BUILDER;
    finding->summary = "cuDNN's search for the fastest convolution algorithms";
    finding_say(arena, &finding->evidence,
                "cuDNN timed several algorithms for each new shape, in up to %s trials.",
                text_count(arena, timing.trials));
    if (compile_ns)
        finding_say(arena, &finding->evidence, "Compiling them took %s.",
                    text_duration(arena, compile_ns));
    finding_say(
        arena, &finding->advice,
        "For a short run or many shapes, %s. A long run on few shapes may win the time "
        "back, so compare the two.",
        is_cudnn(timing.site->library)
            ? "take cuDNN's heuristic choice in place of the search"
            : "set `torch.backends.cudnn.benchmark = False`, or pad the inputs to fewer shapes");
}

static bool is_too_old_to_keep(const Process *process)
{
    const Package *triton = python_find_package(&process->python, "triton");
    return triton && triton->version && strverscmp(triton->version, "3.4") < 0;
}

static void review_triton(Review *review)
{
    Arena *arena = review->arena;
    Account tuning = {0};
    int64_t first_ns = 0;
    MomentList moments = python_moments(review);
    ARRAY_EACH (each, &moments) {
        const Process *process;
        const Span *span = python_framework_at(*each, &process);
        if (!span || span->kind != SPAN_TUNE || framework_of(span) != framework_named("triton") ||
            (*each)->process != process || python_phase_at(*each) != PHASE_CUDA_CALLS)
            continue;
        account_count(&tuning, span);
        int64_t ns = claim_moment(review, &tuning.claim, *each);
        first_ns += tuning.count == 1 ? ns : 0;
        tuning.process = process;
    }
    /* The first trial also pays for Triton's own start. */
    if (tuning.count > 1)
        claim_limit(&tuning.claim,
                    figure_share(tuning.claim.ns - first_ns, tuning.count, tuning.count - 1));
    tuning.claim.estimated = true;
    Finding *finding =
        tuning.process ? review_add(review, FINDING_AUTOTUNING, NULL, &tuning.claim) : NULL;
    if (!finding)
        return;
    finding->owner = (Owner){OWNER_PACKAGE, "triton", NULL};
    finding->summary = "Triton's search for the fastest configurations";
    finding_say(arena, &finding->evidence,
                "Triton timed %s: all of a kernel's, for each new value of its key.",
                text_counted(arena, tuning.count, "configuration", "configurations"));
    python_keep_cache(finding, "TRITON_CACHE_DIR");
    if (text_equal(process_variable(tuning.process, TRITON_KEEPS), "1")) {
        finding->advice = "Run it again: " TRITON_KEEPS " is set, so the next run will be faster.";
        return;
    }
    if (is_too_old_to_keep(tuning.process)) {
        finding->advice =
            "Give @triton.autotune fewer configurations, or take Triton 3.4 or later, "
            "which can keep the choices.";
        return;
    }
    finding->advice =
        "Have it keep the choices in its cache, or give @triton.autotune fewer configurations.";
    finding_set_variable(arena, finding, TRITON_KEEPS, "1");
}

void rule_autotuning(Review *review)
{
    review_cudnn(review);
    review_triton(review);
}
