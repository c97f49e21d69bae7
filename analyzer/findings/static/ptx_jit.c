/* ptx-jit: device code with no cubin for the GPU, which needs the JIT compiler or cannot run. */
#include "base/text.h"
#include "findings/cures.h"
#include "findings/static/rules.h"

/* Code only for a newer GPU or for one chip is, beside code that runs, a fast path that the
 * library picks at run time. Code only for older GPUs is a part that was left behind. */
static int64_t count_left_behind(const DeviceCode *code, int gpu)
{
    int64_t count = 0;
    if (code->problem)
        return 0;
    ARRAY_EACH (group, &code->groups) {
        const Target *newest =
            group->cubins.count ? &group->cubins.items[group->cubins.count - 1] : NULL;
        if (fatbin_fit(group, gpu) == FIT_FAILS && newest && !newest->suffix &&
            newest->number < gpu)
            count += group->count;
    }
    return count;
}

static const char *share(Arena *arena, const TreeLibrary *library, int64_t part, DeviceFit fit)
{
    int64_t whole = fit.runs + fit.jit + fit.fails;
    if (part == whole)
        return arena_printf(arena, "%s has", inspection_name(library));
    return arena_printf(arena, "%s of the %s fat binaries in %s %s", text_count(arena, part),
                        text_count(arena, whole), inspection_name(library),
                        part == 1 ? "has" : "have");
}

/* "13" for a file that needs libcudart.so.13; NULL if its runtime is linked in. */
static const char *runtime_of(const TreeLibrary *library)
{
    static const char prefix[] = "libcudart.so.";
    ARRAY_EACH (name, &library->facts->needed)
        if (text_starts_with(*name, prefix))
            return *name + strlen(prefix);
    return NULL;
}

static void add(Arena *arena, Findings *findings, const TreeLibrary *library, Target gpu,
                const char *evidence)
{
    Finding *finding = inspect_add_finding(arena, findings, FINDING_PTX_JIT, library);
    finding->evidence = evidence;
    cure_missing_cubin(arena, finding, inspection_name(library), gpu, runtime_of(library));
}

static void judge(Arena *arena, Findings *findings, const TreeLibrary *library, Target gpu)
{
    const DeviceCode *code = inspection_device_code(library);
    DeviceFit fit = device_code_fit(code, gpu.number);
    const char *name = target_name(arena, gpu);
    int64_t failing = fit.fit == FIT_FAILS                 ? fit.fails
                      : inspect_is_nvidia_library(library) ? 0
                                                           : count_left_behind(code, gpu.number);
    Strings sentences = {0};
    if (failing)
        *ARRAY_PUSH(arena, &sentences) = arena_printf(
            arena,
            "%s no cubin for %s and no PTX that can be compiled for it, so that code cannot run: "
            "a launch fails with \"no kernel image is available\".",
            share(arena, library, failing, fit), name);
    if (inspect_depends_on_jit(library, gpu.number))
        *ARRAY_PUSH(arena, &sentences) = arena_printf(
            arena,
            "%s no cubin for %s, so the driver must compile the PTX when it loads that code, "
            "unless the JIT cache has the result.",
            share(arena, library, fit.jit, fit), name);
    if (sentences.count)
        add(arena, findings, library, gpu, text_join(arena, &sentences, " "));
}

void inspect_ptx_jit(Arena *arena, const Inspection *inspection, Findings *findings)
{
    ARRAY_EACH (library, &inspection->tree.libraries)
        if (inspection_device_code(*library))
            ARRAY_EACH (gpu, &inspection->gpus)
                judge(arena, findings, *library, *gpu);
}
