#include "model/process/devices.h"

#include "recording/placement.h"

enum {
    MOST_CONTEXTS = 62 /* as in the shim */
};

static Strings visible_names(Arena *arena, const Process *process)
{
    const char *visible = process_variable(process, "CUDA_VISIBLE_DEVICES");
    Strings names = {0};
    char *rest = NULL;
    for (char *name = strtok_r(arena_strdup(arena, visible ? visible : ""), ",", &rest); name;
         name = strtok_r(NULL, ",", &rest))
        *ARRAY_PUSH(arena, &names) = name;
    return names;
}

DeviceUse devices_of(Arena *arena, const Process *process)
{
    DeviceUse use = {(int64_t)process->trace->devices.count, .busiest = UNKNOWN};
    Strings names = visible_names(arena, process);
    uint64_t highest = 0;
    int64_t most_work = 0;
    ARRAY_EACH (each, &process->trace->devices) {
        const TraceDevice *device = *each;
        uint64_t ordinal = (uint64_t)device->ordinal;
        if (device->work > most_work) {
            most_work = device->work;
            use.busiest = device->ordinal;
        }
        if (!device->contexts)
            continue;
        highest = ordinal > highest ? ordinal : highest;
        *ARRAY_PUSH(arena, &use.used) =
            ordinal < names.count ? names.items[ordinal]
                                  : arena_printf(arena, "%llu", (unsigned long long)ordinal);
    }
    use.used_first = highest < use.used.count;
    return use;
}

int64_t process_job_size(const Process *process)
{
    return placement_of(&process->trace->variables).size;
}

/* A span's result is the number of the context that it made, and a fact has a bit for each that got
 * no work. A green context is a part of the primary one, but has a handle of its own. */
bool context_was_idle(const Process *process, const Span *span)
{
    int64_t idle = or_zero(pairs_number(&process->trace->facts, "idle_contexts"));
    if (span->status || span->result <= 0 || span->result > MOST_CONTEXTS ||
        !(idle >> span->result & 1))
        return false;
    return !strstr(span->entry->name, "Primary") || !process_find_call(process, "cuGreenCtxCreate");
}
