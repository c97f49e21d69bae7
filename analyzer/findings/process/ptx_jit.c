/* ptx-jit: a module had no cubin for the GPU, so the driver had to take its PTX. */
#include "base/text.h"
#include "findings/clues.h"
#include "findings/cures.h"
#include "findings/rules.h"
#include "model/process/jit_cache.h"
#include "model/process/module.h"
#include "model/samples/sampled.h"

#define COMPILER "libnvidia-ptxjitcompiler."

static const char *targets_of(Arena *arena, const FatbinGroup *group)
{
    Strings cubins = target_names(arena, &group->cubins);
    return cubins.count ? arena_printf(arena, "cubins only for %s", text_join(arena, &cubins, ", "))
                        : "PTX and no cubin";
}

static void use_cubins(Review *review, Finding *finding)
{
    static const char *const names[] = {"CUDA_FORCE_PTX_JIT", "CUDA_FORCE_JIT"};
    finding->advice = "Let the driver use the cubins.";
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (process_variable(review->process, names[i]))
            finding_set_variable(review->arena, finding, names[i], NULL);
}

/* Only a runtime's own loads can be put off: those of images that lie in a library. */
static bool was_loaded_in_vain(const Process *process, const Library *library, const Span *module)
{
    return module->library && !library->kernels_launched && process->complete &&
           !process_cannot_load_lazily(process) &&
           (process_loads_eagerly(process) || process_loads_data_eagerly(process));
}

static void explain(Review *review, Finding *finding, const Library *library, const Span *module)
{
    Arena *arena = review->arena;
    Target gpu = {process_capability(review->process), 0};
    FatbinGroup group = module_targets(arena, module);
    finding->summary = arena_printf(arena, "compiling the PTX of %s", library->label);
    const char *forcing = process_forces_jit(review->process);
    if (forcing && gpu.number && fatbin_fit(&group, gpu.number) == FIT_RUNS) {
        finding_say(arena, &finding->evidence,
                    "%s is 1, so the driver passed over the cubins of %s and compiled its PTX.",
                    forcing, library->label);
        use_cubins(review, finding);
        return;
    }
    finding_say(arena, &finding->evidence,
                "%s has code with %s, and the GPU is %s, so the driver had to compile the PTX or "
                "fetch the result from its cache.",
                library->label, targets_of(arena, &group),
                gpu.number ? target_name(arena, gpu) : "of unknown kind");
    if (was_loaded_in_vain(review->process, library, module)) {
        finding_say(arena, &finding->evidence,
                    "None of its kernels was launched, but loading is eager.");
        cure_eager_loading(arena, finding, process_loads_eagerly(review->process),
                           process_loads_data_eagerly(review->process));
        if (gpu.number && !cure_is_nvidia_library(library->name))
            finding_say(arena, &finding->advice, "For runs that do use it, compile it with %s.",
                        target_gencode(arena, gpu));
        return;
    }
    /* PTX for one chip alone, such as compute_90a, makes a cubin for that chip alone. */
    ARRAY_EACH (ptx, &group.ptx)
        if (ptx->number == gpu.number)
            gpu.suffix = ptx->suffix;
    if (gpu.number) {
        cure_missing_cubin(arena, finding, library->name, gpu,
                           process_runtime_version(arena, review->process));
    } else {
        finding->actor = ACTOR_BUILDER;
        finding->advice = "Compile it with a -gencode flag for this GPU.";
    }
    if (!group.ptx.count)
        finding_say(arena, &finding->advice,
                    "Where it hands the driver PTX as text, have it load a cubin or a fat binary.");
}

/* NVIDIA's libraries hand the driver a little PTX on any GPU, which no other release would spare.
 */
static bool is_by_design(const Library *owner, const Span *module)
{
    return cure_is_nvidia_library(owner->name) && !strstr(module->text, "sm_");
}

static bool is_in_compiler(const Moment *seen)
{
    for (const SampledStack *frame = seen->observation->stack; frame; frame = frame->caller)
        if (text_starts_with(text_basename(frame->function->file->path), COMPILER))
            return true;
    return false;
}

static void claim_unseen(Review *review, const Moments *moments, Claim *claim)
{
    ARRAY_EACH (moment, moments) {
        Moments seen = {0};
        if (moment->process == review->process && moment->piece &&
            (moment->piece->phase == PHASE_CUDA_CALLS || moment->piece->phase == PHASE_PROGRAM))
            sampled_within(review->wait->sampled, moment, &seen);
        ARRAY_EACH (part, &seen)
            if (is_in_compiler(part))
                claim_moment_part(review, claim, moment, part->end_ns - part->start_ns);
    }
}

/* The one library whose file shows that it needs the compiler; NULL if none does, or several. */
static const Library *only_one_to_compile(const Process *process, int gpu)
{
    const Library *found = NULL;
    ARRAY_EACH (library, &process->libraries) {
        if (!library->elf || cure_is_nvidia_library(library->name) ||
            !device_code_fit(&library->elf->device_code, gpu).jit)
            continue;
        if (found)
            return NULL;
        found = library;
    }
    return found;
}

/* A runtime before CUDA 12 loads modules through private functions, so only samples see this. */
static void judge_unseen(Review *review)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    Target gpu = {process_capability(process), 0};
    if (!gpu.number || !process_find_library(process, COMPILER))
        return;
    Claim claim = {.estimated = true};
    claim_unseen(review, &review->wait->moments, &claim);
    claim_unseen(review, &review->wait->later_moments, &claim);
    const Library *library = only_one_to_compile(process, gpu.number);
    Finding *finding = review_add(review, FINDING_PTX_JIT, library, &claim);
    if (!finding)
        return;
    finding->summary =
        library ? arena_printf(arena, "compiling the PTX of %s", library->label) : "compiling PTX";
    finding_say(arena, &finding->evidence,
                "Samples found the driver compiling PTX for this %s GPU. A runtime before CUDA 12 "
                "does not show whose code it loads%s.",
                target_name(arena, gpu),
                library ? arena_printf(arena, ", but %s has some with no cubin", library->label)
                        : "");
    if (jit_cache_of(process).off)
        finding_say(arena, &finding->evidence, "CUDA_CACHE_DISABLE is set, so every run does it.");
    if (process_forces_jit(process)) {
        use_cubins(review, finding);
    } else if (library) {
        cure_missing_cubin(arena, finding, library->name, gpu,
                           process_runtime_version(arena, process));
    } else {
        finding->advice = "`firstcall inspect` names the file.";
        cure_compile_for(arena, finding, "it", gpu, process_runtime_version(arena, process));
    }
}

void rule_ptx_jit(Review *review)
{
    const Process *process = review->process;
    Claim *claims = review_claims_by_library(review);
    const Span **slowest = arena_alloc(review->scratch, process->libraries.count, sizeof(Span *));
    ARRAY_EACH (piece, &process->timeline) {
        const Span *module = clue_jit_module(process, piece);
        const Library *owner = module ? module_owner(process, module) : NULL;
        if (!owner || is_by_design(owner, module))
            continue;
        size_t index = owner->traced->index;
        claim_piece(review, &claims[index], piece);
        claim_share(review, &claims[index], piece, FINDING_JIT_CACHE);
        slowest[index] =
            !slowest[index] || module->net_ns > slowest[index]->net_ns ? module : slowest[index];
    }
    ARRAY_EACH (library, &process->libraries) {
        size_t index = library->traced->index;
        Finding *finding =
            slowest[index] ? review_add(review, FINDING_PTX_JIT, library, &claims[index]) : NULL;
        if (finding)
            explain(review, finding, library, slowest[index]);
    }
    judge_unseen(review);
}
