/* first-launch: time that looks like start-up went to each kernel's first launch, or to launching
 * very many small kernels. */
#include "base/text.h"
#include "elf/demangle.h"
#include "findings/baselines.h"
#include "findings/clues.h"
#include "findings/rules.h"
#include "model/process/launches.h"
#include "model/process/module.h"

typedef struct {
    Launches made;
    Claim first_launches, later_launches;
    int64_t loading_ns; /* the part of `first_launches` that is not in the launches themselves */
    bool blocking;
} LaunchCosts;

static bool is_first_launch(const Span *span)
{
    span = clue_within(span, ROLE_LAUNCH);
    return span && span->entry->api == API_DRIVER && span->amount == 1;
}

static bool is_later_launch(const Span *span, const void *context)
{
    (void)context;
    return span_is(span, ROLE_LAUNCH) && span->entry->api == API_DRIVER && span->amount != 1;
}

/* Under lazy loading, a kernel's first use also loads its module. */
static void claim_first_launches(Review *review, LaunchCosts *launches)
{
    const Process *process = review->process;
    bool lazy = !process_loads_eagerly(process);
    Claim calls = {0};
    ARRAY_EACH (piece, &process->timeline) {
        if (piece->phase == PHASE_DEVICE_CODE && lazy && !clue_within(piece->span, ROLE_HANDLE))
            claim_piece(review, &launches->first_launches, piece);
        else if (is_first_launch(piece->span) && !launches->blocking)
            claim_piece(review, &calls, piece);
    }
    int64_t usual_ns = figure_share(launches->made.later_ns, launches->made.kernel_count,
                                    launches->made.later_count);
    launches->loading_ns = launches->first_launches.ns;
    claim_limit(&calls, calls.ns - usual_ns);
    claim_merge(review, &launches->first_launches, &calls);
}

static bool gpu_falls_behind(const Process *process, int64_t mean_ns)
{
    ARRAY_EACH (call, &process->calls) {
        int64_t count = call->entry->totals[CALLS_AFTER_LAUNCH];
        if (count &&
            smaller(clue_wait_ns(call), or_zero(call->max_ns)) / LEAST_QUEUE_DEPTH > mean_ns)
            return true;
    }
    return false;
}

static void claim_later_launches(Review *review, LaunchCosts *launches)
{
    const Process *process = review->process;
    if (launches->made.later_count < MANY_LAUNCHES ||
        gpu_falls_behind(process, launches->made.later_ns / launches->made.later_count))
        return;
    /* A blocking launch includes its kernel, which no cure would save. */
    int64_t ns = launches->blocking
                     ? smaller(launches->made.later_ns,
                               figure_share(launches->made.later_count, USUAL_LAUNCH_NS, 1))
                     : launches->made.later_ns;
    if (ns >= figure_share(process_ns_after_startup(process), LEAST_PERCENT_LAUNCHING, 100))
        claim_calls(review, &launches->later_launches, ns, PHASE_CUDA_CALLS, is_later_launch, NULL);
}

static void explain_later_launches(Review *review, Finding *finding, const LaunchCosts *launches)
{
    Arena *arena = review->arena;
    finding->summary =
        arena_printf(arena, "launching %s small kernels", text_count(arena, launches->made.count));
    finding_say(
        arena, &finding->evidence,
        "%s launches took %s each, and the GPU kept up with them, so their %s is the cost of "
        "launching and not of start-up.",
        text_count(arena, launches->made.count),
        text_duration(arena, launches->made.later_ns / launches->made.later_count),
        text_duration(arena, launches->later_launches.ns));
    finding_say(arena, &finding->advice,
                "Do more work in each launch, or replay the launches as a CUDA graph.");
    if (!launches->blocking)
        return;
    finding->actor = ACTOR_USER;
    finding->estimated = true;
    finding_say(arena, &finding->evidence,
                "CUDA_LAUNCH_BLOCKING is 1, so each waited for its kernel.");
    finding_set_variable(arena, finding, "CUDA_LAUNCH_BLOCKING", NULL);
}

static void explain_first_launches(Review *review, Finding *finding, const LaunchCosts *launches)
{
    Arena *arena = review->arena;
    const Launches *made = &launches->made;
    const char *kernels = text_counted(arena, made->kernel_count, "kernel", "kernels");
    int64_t launching_ns = launches->first_launches.ns - launches->loading_ns;
    if (launches->first_launches.ns > launches->later_launches.ns)
        finding->summary = arena_printf(arena, "the first use of %s", kernels);
    finding_say(arena, &finding->evidence,
                "The first use of %s took %s extra: %s to load GPU code, and %s in first launches.",
                kernels, text_duration(arena, launches->first_launches.ns),
                text_duration(arena, launches->loading_ns), text_duration(arena, launching_ns));
    if (launching_ns > launches->loading_ns)
        finding_say(arena, &finding->evidence,
                    "The slowest, of %s, took %s against %s for later ones.",
                    made->slowest.name ? demangle_briefly(arena, made->slowest.name)
                                       : "a kernel with no name",
                    text_duration(arena, made->slowest.first_ns),
                    text_duration(arena, made->slowest.later_mean_ns));
    finding_say(arena, &finding->advice,
                "Launch every kernel once before timing: warming up one does not warm up another.");
}

/* The library whose code was loaded for longest, or else the owner of the slowest kernel. */
static const Library *owner_of_first_launches(Review *review, const LaunchCosts *launches)
{
    const Process *process = review->process;
    Claim *claims = review_claims_by_library(review);
    ARRAY_EACH (stake, &launches->first_launches.stakes) {
        const Piece *piece = stake->moment->piece;
        if (stake->moment->process != review->process || !piece)
            continue;
        const Span *launch = clue_within(piece->span, ROLE_LAUNCH),
                   *span = launch ? launch : piece->span;
        const Library *owner =
            piece->library || !span ? piece->library : process_library(process, span->library);
        if (owner)
            claim_part(review, &claims[owner->traced->index], piece, stake->ns);
    }
    size_t largest = claim_largest(claims, process->libraries.count);
    return claims[largest].ns ? &process->libraries.items[largest] : NULL;
}

void rule_first_launch(Review *review)
{
    const Process *process = review->process;
    LaunchCosts launches = {launches_of(process),
                            .blocking =
                                text_equal(process_variable(process, "CUDA_LAUNCH_BLOCKING"), "1")};
    /* Where no kernel runs twice there is nothing to warm up for. */
    if (launches.made.later_count <= 0)
        return;
    claim_first_launches(review, &launches);
    claim_later_launches(review, &launches);
    Claim all = {0};
    claim_merge(review, &all, &launches.first_launches);
    claim_merge(review, &all, &launches.later_launches);
    const Library *library = launches.later_launches.ns > launches.first_launches.ns
                                 ? launches.made.busiest
                                 : owner_of_first_launches(review, &launches);
    Finding *finding = review_add(review, FINDING_FIRST_LAUNCH, library, &all);
    if (!finding)
        return;
    finding->actor = ACTOR_BUILDER;
    if (launches.later_launches.ns)
        explain_later_launches(review, finding, &launches);
    if (launches.first_launches.ns > all.ns / 100)
        explain_first_launches(review, finding, &launches);
}
