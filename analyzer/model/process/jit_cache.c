#include "model/process/jit_cache.h"

JitCache jit_cache_of(const Process *process)
{
    const Pairs *facts = &process->trace->facts;
    int64_t disabled = pairs_number(facts, "jit_cache_disabled");
    JitCache cache = {
        .path = process_fact(process, "jit_cache"),
        .filesystem = (uint32_t)or_zero(pairs_number(facts, "jit_cache_filesystem")),
        .limit_bytes = pairs_number(facts, "jit_cache_limit"),
        .driver_version = pairs_number(facts, "driver_version"),
        .off = disabled > 0,
        .unwritable = known(disabled) && pairs_number(facts, "jit_cache_writable") <= 0,
        .empty = pairs_number(facts, "jit_cache_filled") == 0,
    };
    ARRAY_EACH (span, &process->trace->spans)
        if (span_is(*span, ROLE_MODULE) && process->span_phases[(*span)->index] == PHASE_JIT)
            figure_add(&cache.module_bytes, (*span)->amount);
    return cache;
}
