/* eager-device-code: device code was loaded whole, and most of it never ran. */
#include "base/text.h"
#include "findings/clues.h"
#include "findings/cures.h"
#include "findings/rules.h"
#include "model/process/launches.h"
#include "model/process/module.h"

typedef struct {
    int64_t count, launched;
} Kernels;

/* An old runtime does not say whose kernels it asks for, so then they all count as one library's.
 */
static Kernels kernels_of(const Process *process, const Library *library)
{
    const Call *resolving = process_resolves_all_kernels(process);
    if (resolving)
        return (Kernels){resolving->count, launches_of(process).kernel_count};
    if (known(library->kernels_registered) || !library->elf)
        return (Kernels){library->kernels_registered, library->kernels_launched};
    return (Kernels){library->elf->device_code.kernel_count, library->kernels_launched};
}

/* Where only modules are loaded eagerly, a library that was asked for a kernel may have needed them
 * all: a lazy runtime hands a module to the driver only then. */
static void leave_out_what_ran(const Process *process, Claim *claim, const Library *library)
{
    Kernels kernels = kernels_of(process, library);
    int64_t whole = kernels.count > 0 ? kernels.count : library->traced->totals[TOTAL_MODULES];
    if (!process_loads_eagerly(process) &&
        (clue_is_active(process, library) || library->traced->totals[TOTAL_KERNELS_RESOLVED] ||
         !library->traced->totals[TOTAL_MODULES]))
        claim_limit(claim, 0);
    else if (whole > 0)
        claim_limit(claim, figure_share(claim->ns, larger(whole - kernels.launched, 0), whole));
    claim->estimated |= kernels.launched > 0;
}

static const char *cause_of(Arena *arena, const Process *process)
{
    const char *setting = process_variable(process, "CUDA_MODULE_LOADING");
    if (process_cannot_load_lazily(process))
        return "CUDA before 11.7 cannot load lazily";
    if (!process_loads_eagerly(process))
        return "CUDA_MODULE_DATA_LOADING is EAGER";
    return setting ? arena_printf(arena, "CUDA_MODULE_LOADING is %s", setting)
                   : "Loading is eager, the default before the driver of CUDA 12.2";
}

static void explain(Review *review, Finding *finding, const Library *library)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    Kernels kernels = kernels_of(process, library);
    const char *amount =
        known(kernels.count)
            ? text_counted(arena, kernels.count, "kernel", "kernels")
            : arena_printf(arena, "%s of device code",
                           text_bytes(arena, library->traced->totals[TOTAL_MODULE_BYTES]));
    finding_say(
        arena, &finding->evidence,
        "%s registered %s, and %s launched. %s, so all of it was loaded.", library->label, amount,
        kernels.launched ? text_counted(arena, kernels.launched, "kernel was", "kernels were")
                         : "none was",
        cause_of(arena, process));
    if (process_cannot_load_lazily(process))
        cure_old_runtime(finding);
    else
        cure_eager_loading(arena, finding, process_loads_eagerly(process),
                           process_loads_data_eagerly(process));
}

/* One setting cures every library, so they share a finding. */
void rule_eager_device_code(Review *review)
{
    Arena *arena = review->arena;
    const Process *process = review->process;
    if (!process_loads_eagerly(process) && !process_loads_data_eagerly(process))
        return;
    Claim *claims = review_claims_by_library(review), all = {0};
    ARRAY_EACH (piece, &process->timeline)
        if (piece->phase == PHASE_DEVICE_CODE && piece->library)
            claim_piece(review, &claims[piece->library->traced->index], piece);
    int64_t other_count = -1;
    ARRAY_EACH (library, &process->libraries) {
        Claim *claim = &claims[library->traced->index];
        if (claim->ns)
            leave_out_what_ran(process, claim, library);
        claim_merge(review, &all, claim);
        other_count += claim->ns > 0;
    }
    size_t worst = claim_largest(claims, process->libraries.count);
    const Library *library = &process->libraries.items[worst];
    Finding *finding = review_add(review, FINDING_EAGER_DEVICE_CODE, library, &all);
    if (!finding)
        return;
    explain(review, finding, library);
    int64_t others_ns = all.ns - claims[worst].ns;
    bool alone = others_ns < all.ns / 20;
    const char *others = text_counted(arena, other_count, "other library", "other libraries");
    finding->summary = arena_printf(arena, "loading GPU code from %s%s%s that never ran",
                                    library->label, alone ? "" : " and ", alone ? "" : others);
    if (!alone)
        finding_say(arena, &finding->evidence, "%s of the cost is that of %s.",
                    text_duration(arena, others_ns), others);
}
