/* host-compute: much of the wait is CPU time in one function, or in one library or package. */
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
    return computes && seen->observation && seen->owner.kind ? heap_owner_key(scratch, seen) : NULL;
}

static const char *by_library(Arena *scratch, const Moment *seen)
{
    return by_function(scratch, seen) ? seen->owner.library : NULL;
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

static int64_t time_where(const Heap *heap, bool (*test)(const Moment *seen))
{
    int64_t ns = 0;
    ARRAY_EACH (glimpse, &heap->glimpses)
        ns += test(glimpse->seen) ? glimpse->ns : 0;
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

static void advise(Review *review, Finding *finding, const Heap *heap)
{
    const SampledStack *culprit = stack_culprit(heap->longest->observation->stack);
    bool is_python = code_is_python(culprit->function->file->kind);
    finding->actor = is_python ? ACTOR_USER : ACTOR_BUILDER;
    if (time_where(heap, is_polling) > heap->ns / 2) {
        finding_say(review->arena, &finding->evidence,
                    "That is a wait that keeps a CPU busy, and no work of its own.");
        finding->advice = "Look at what it waits for: another rank, thread, or the GPU.";
        finding->saves_nothing = true;
    }
}

static void describe_time(Review *review, Finding *finding, const Heap *heap, const char *who)
{
    Arena *arena = review->arena;
    int64_t kernel_ns = figure_share(finding->cost_ns, time_where(heap, is_in_kernel), heap->ns);
    finding->summary = arena_printf(arena, "computing in %s", who);
    finding_say(arena, &finding->evidence, "Samples found %s on a CPU for %s%s.", who,
                text_duration(arena, finding->cost_ns),
                kernel_ns > finding->cost_ns / 10 ? arena_printf(arena, ", %s of it in the kernel",
                                                                 text_duration(arena, kernel_ns))
                                                  : "");
}

static void describe_function(Review *review, Finding *finding, const Heap *heap)
{
    const SampledStack *usual = heap_stack(review, heap), *frame = stack_culprit(usual);
    const SampledStack *longest = stack_culprit(heap->longest->observation->stack);
    bool has_one_caller = frame && frame->function == longest->function;
    SampledStack anywhere = {.function = longest->function};
    describe_time(review, finding, heap,
                  observed_frame(review, has_one_caller ? frame : &anywhere));
    if (has_one_caller && usual != frame && *usual->function->name)
        finding_say(review->arena, &finding->evidence, "Most of that was in %s.",
                    observed_frame(review, usual));
    if (!has_one_caller)
        finding_say(review->arena, &finding->evidence, "It has several callers; here is one.");
    observed_say_callers(review, finding, has_one_caller ? frame : longest);
}

static void describe_library(Review *review, Finding *finding, const Heap *heap,
                             const Heaps *functions)
{
    Arena *arena = review->arena;
    const char *library = finding->owner.library;
    finding->owner =
        *library == '/' ? owner_library(library) : (Owner){OWNER_PACKAGE, library, NULL};
    describe_time(review, finding, heap, finding->owner.name);
    Strings names = {0};
    ARRAY_EACH (each, functions) {
        const Owner *owner = &(*each)->longest->owner;
        if (names.count < MOST_NAMED && owner->kind == OWNER_FUNCTION &&
            text_equal(owner->library, library))
            *ARRAY_PUSH(arena, &names) =
                arena_printf(arena, "%s (%s)", owner->name, text_duration(arena, (*each)->ns));
    }
    if (names.count)
        finding_say(arena, &finding->evidence, "It is spread over many functions, above all %s.",
                    text_join(arena, &names, ", "));
    const SampledStack *frame = stack_culprit(heap_stack(review, heap));
    if (frame) {
        finding_say(arena, &finding->evidence, "Most of it lay under %s.",
                    observed_frame(review, frame));
        observed_say_callers(review, finding, frame);
    }
}

static bool add_finding(Review *review, const Heap *heap, const Heaps *functions)
{
    Finding *finding = heap_finding(review, heap, FINDING_HOST_COMPUTE);
    if (!finding)
        return false;
    if (functions)
        describe_library(review, finding, heap, functions);
    else
        describe_function(review, finding, heap);
    observed_say_place(review, finding, heap);
    advise(review, finding, heap);
    return true;
}

void rule_host_compute(Review *review)
{
    size_t count = 0;
    Heaps functions = heaps_gather(review, by_function, NULL);
    while (count < MOST_FINDINGS && count < functions.count &&
           add_finding(review, functions.items[count], NULL))
        count++;
    functions = heaps_gather(review, by_function, NULL);
    Heaps libraries = heaps_gather(review, by_library, NULL);
    for (size_t i = 0; i < libraries.count && count + i <= MOST_FINDINGS; i++)
        add_finding(review, libraries.items[i], &functions);
}
