#include "model/module.h"

#include "base/text.h"

static bool is_runtime(const TraceLibrary *library)
{
    return library && text_starts_with(text_basename(library->path), "libcudart.");
}

const Library *module_owner(const Process *process, const Span *span)
{
    if (span->library)
        return process_library(process, span->library);
    while (span && is_runtime(span->caller))
        span = span->parent;
    return span ? process_library(process, span->caller) : NULL;
}

FatbinGroup module_targets(Arena *arena, const Span *span)
{
    FatbinGroup group = {.count = 1, .bytes = span->amount};
    char *rest = NULL;
    for (char *word = strtok_r(arena_strdup(arena, span->text), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest)) {
        Target target;
        Error ignored;
        bool is_ptx = text_starts_with(word, "compute_");
        if ((is_ptx || text_starts_with(word, "sm_")) && target_parse(word, &target, &ignored))
            targets_add(arena, is_ptx ? &group.ptx : &group.cubins, target);
    }
    return group;
}

int process_capability(const Process *process)
{
    const TraceDevice *used = NULL;
    ARRAY_EACH (device, &process->trace->devices)
        if (!used || (*device)->contexts > used->contexts)
            used = *device;
    return used ? (int)used->capability : 0;
}

bool module_needs_jit(const Process *process, const Span *span)
{
    if (text_equal(span->text, "ptx") || text_ends_with(span->text, ".ptx"))
        return true;
    if (!strstr(span->text, "compute_"))
        return false;
    if (text_equal(process_variable(process, "CUDA_FORCE_PTX_JIT"), "1"))
        return true;
    Arena scratch = {0};
    FatbinGroup group = module_targets(&scratch, span);
    int capability = process_capability(process);
    bool needs_jit = capability ? fatbin_fit(&group, capability) == FIT_JIT : !group.cubins.count;
    arena_free(&scratch);
    return needs_jit;
}

bool process_loads_eagerly(const Process *process)
{
    int64_t runtime_version = pairs_number(&process->trace->facts, "runtime_version");
    return !text_equal(process_fact(process, "module_loading"), "lazy") ||
           (known(runtime_version) && runtime_version < FIRST_LAZY_RUNTIME);
}

const char *process_loading_mode(const Process *process)
{
    if (!process_fact(process, "module_loading"))
        return NULL;
    return process_loads_eagerly(process) ? "eager" : "lazy";
}
