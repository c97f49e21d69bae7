/* eager-device-code: a library's device code was loaded whole, and most of it never ran. */
#include "base/text.h"
#include "model/module.h"
#include "rules/rules.h"

static int64_t kernel_count(const Library *library)
{
    if (known(library->kernels_registered))
        return library->kernels_registered;
    return library->elf ? library->elf->device_code.kernel_count : UNKNOWN;
}

static const char *evidence_of(Arena *arena, const Library *library, const char *cause)
{
    int64_t kernels = kernel_count(library), launched = library->kernels_launched;
    const char *amount =
        known(kernels)
            ? text_counted(arena, kernels, "kernel", "kernels")
            : arena_printf(arena, "%s of device code",
                           text_bytes(arena, library->traced->totals[TOTAL_MODULE_BYTES]));
    return arena_printf(
        arena, "%s registered %s, and %s launched. %s, so all of it was loaded.", library->name,
        amount, launched ? text_counted(arena, launched, "kernel was", "kernels were") : "none was",
        cause);
}

static void advise(Arena *arena, const Process *process, const Library *library, Finding *finding)
{
    int64_t runtime = pairs_number(&process->trace->facts, "runtime_version");
    const char *setting = process_variable(process, "CUDA_MODULE_LOADING");
    if (!process_fact(process, "module_loading") ||
        (known(runtime) && runtime < FIRST_LAZY_RUNTIME)) {
        finding->evidence = evidence_of(arena, library, "CUDA before 11.7 cannot load lazily");
        finding->advice =
            "Move to CUDA 11.7 or later and set CUDA_MODULE_LOADING=LAZY. Until then, "
            "split the library, or link it statically so that unused objects are left out.";
        finding->actor = ACTOR_BUILDER;
        return;
    }
    finding->evidence =
        evidence_of(arena, library,
                    setting ? arena_printf(arena, "CUDA_MODULE_LOADING is %s", setting)
                            : "Module loading is eager");
    finding->advice = "Load kernels on first use.";
    finding_set_variable(arena, finding, "CUDA_MODULE_LOADING", "LAZY");
}

void rule_eager_device_code(Arena *arena, const Process *process, Findings *findings)
{
    if (!process_loads_eagerly(process))
        return;
    ARRAY_EACH (share, &process->startup.shares) {
        const Library *library = share->library;
        if (share->phase != PHASE_DEVICE_CODE || !library)
            continue;
        int64_t kernels = kernel_count(library), cost_ns = share->cost.wall_ns;
        if (kernels > 0)
            cost_ns =
                figure_share(cost_ns, larger(kernels - library->kernels_launched, 0), kernels);
        if (!rule_matters(process, cost_ns))
            continue;
        Finding *finding = rule_add(arena, findings, "eager-device-code", library, cost_ns);
        finding->estimated = share->estimated_ns || library->kernels_launched;
        finding->summary =
            arena_printf(arena, "loading GPU code from %s that never ran", library->name);
        advise(arena, process, library, finding);
    }
}
