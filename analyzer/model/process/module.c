#include "model/process/module.h"

#include <strings.h>

#include "base/text.h"

enum {
    FIRST_LAZY_RUNTIME = 11070, /* CUDA 11.7 */
    LEAST_RESOLVED = 100
};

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

const char *process_forces_jit(const Process *process)
{
    const char *name =
        process_variable(process, "CUDA_FORCE_PTX_JIT") ? "CUDA_FORCE_PTX_JIT" : "CUDA_FORCE_JIT";
    return text_equal(process_variable(process, name), "1") ? name : NULL;
}

bool module_needs_jit(const Process *process, const Span *span)
{
    if (text_equal(span->text, "ptx") || text_ends_with(span->text, ".ptx"))
        return true;
    if (!strstr(span->text, "compute_"))
        return false;
    if (process_forces_jit(process))
        return true;
    Arena scratch = {0};
    FatbinGroup group = module_targets(&scratch, span);
    int capability = process_capability(process);
    bool needs_jit = capability ? fatbin_fit(&group, capability) == FIT_JIT : !group.cubins.count;
    arena_free(&scratch);
    return needs_jit;
}

/* Before CUDA 12 a runtime loads modules through private functions. If it loads them all, it then
 * asks for every kernel in them by name. */
const Call *process_resolves_all_kernels(const Process *process)
{
    const Call *call = process_find_call(process, "cuModuleGetFunction");
    if (!call || !call->first || call->first->library || call->count < LEAST_RESOLVED ||
        (int64_t)process->trace->kernels.count > call->count / 2)
        return NULL;
    ARRAY_EACH (span, &process->trace->spans)
        if (span_is(*span, ROLE_MODULE) && (*span)->index < call->first->index)
            return NULL;
    return call;
}

/* Every runtime that can load lazily calls cuModuleGetLoadingMode. */
bool process_cannot_load_lazily(const Process *process)
{
    int64_t version = pairs_number(&process->trace->facts, "runtime_version");
    if (!process_fact(process, "module_loading"))
        return true;
    if (known(version))
        return version < FIRST_LAZY_RUNTIME;
    return !process_find_call(process, "cuModuleGetLoadingMode") &&
           process_resolves_all_kernels(process);
}

bool process_loads_eagerly(const Process *process)
{
    return !text_equal(process_fact(process, "module_loading"), "lazy") ||
           process_cannot_load_lazily(process);
}

bool process_loads_data_eagerly(const Process *process)
{
    const char *setting = process_variable(process, "CUDA_MODULE_DATA_LOADING");
    return setting && strcasecmp(setting, "EAGER") == 0;
}

const char *process_loading_mode(const Process *process)
{
    if (!process_fact(process, "module_loading"))
        return NULL;
    return process_loads_eagerly(process) ? "eager" : "lazy";
}
