/* jit-cache: code that needs the JIT compiler, with its cache turned off. */
#include "inspect/rules.h"

void inspect_jit_cache(Arena *arena, const Inspection *inspection, Findings *findings)
{
    if (!inspection->environment.jit_cache_off)
        return;
    ARRAY_EACH (library, &inspection->tree.libraries) {
        ARRAY_EACH (gpu, &inspection->gpus) {
            if (!inspect_depends_on_jit(*library, gpu->number))
                continue;
            Finding *finding =
                inspect_add_finding(arena, findings, "jit-cache", *library, ACTOR_USER);
            finding->evidence = arena_printf(
                arena, "CUDA_CACHE_DISABLE is 1, so the PTX of %s is compiled again at every run.",
                inspection_name(*library));
            finding->advice = "Turn the JIT cache on.";
            finding->command = "unset CUDA_CACHE_DISABLE";
            return;
        }
    }
}
