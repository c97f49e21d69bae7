/* Which phase and which library each span's own time belongs to. The innermost span decides. */
#include "base/text.h"
#include "model/process/build.h"
#include "model/process/module.h"

static bool is_driver(const char *path)
{
    return text_starts_with(text_basename(path), "libcuda.so");
}

static Phase loader_phase(const Process *process, const Span *span, Phase outer)
{
    static const Phase by_kind[] = {[SPAN_SEARCH] = PHASE_SEARCH,
                                    [SPAN_MAP] = PHASE_MAP,
                                    [SPAN_RELOCATE] = PHASE_RELOCATE,
                                    [SPAN_CONSTRUCT] = PHASE_CONSTRUCTORS,
                                    [SPAN_CALL] = PHASE_LOADER};
    if (library_is(process_library(process, span->library), LIBRARY_SHIM))
        return PHASE_FIRSTCALL;
    if (outer == PHASE_DRIVER_LOAD || is_driver(span->library ? span->library->path : span->text))
        return PHASE_DRIVER_LOAD;
    return span->kind >= SPAN_SEARCH && span->kind <= SPAN_CALL ? by_kind[span->kind] : outer;
}

static Phase call_phase(const Process *process, const Span *span, Phase outer)
{
    switch (span->entry->role) {
    case ROLE_INIT:
        return PHASE_DRIVER_INIT;
    case ROLE_CONTEXT:
        return PHASE_CONTEXT;
    case ROLE_MODULE:
        return module_needs_jit(process, span) ? PHASE_JIT : PHASE_DEVICE_CODE;
    case ROLE_DEVICE_CODE:
        return outer == PHASE_JIT ? outer : PHASE_DEVICE_CODE;
    case ROLE_HANDLE:
        return PHASE_HANDLES;
    case ROLE_COMPILE:
        return PHASE_JIT;
    case ROLE_MPI:
        return PHASE_MPI_INIT;
    case ROLE_SPAWN:
    case ROLE_WAIT:
    case ROLE_SLEEP:
        return outer;
    default: /* an allocation inside cublasCreate is part of making the handle */
        return phase_is(outer, TRAIT_KEEPS_CALLS) ? outer : PHASE_CUDA_CALLS;
    }
}

static Phase python_phase(const Span *span)
{
    switch (span->kind) {
    case SPAN_FIND:
        return PHASE_IMPORT_SEARCH;
    case SPAN_BYTECODE:
    case SPAN_SAVE:
        return PHASE_BYTECODE;
    case SPAN_IMPORT:
    case SPAN_READ:
        return PHASE_IMPORT;
    case SPAN_TUNE:
        return PHASE_CUDA_CALLS;
    default:
        return PHASE_JIT;
    }
}

void build_span_phases(Arena *arena, Process *process)
{
    Phase *phases = process->span_phases =
        arena_alloc(arena, process->trace->spans.count, sizeof *phases);
    ARRAY_EACH (each, &process->trace->spans) {
        const Span *span = *each;
        Phase outer = span->parent ? phases[span->parent->index] : PHASE_PROGRAM;
        phases[span->index] = span_is_python(span) ? python_phase(span)
                              : span->entry && span->entry->api != API_LOADER
                                  ? call_phase(process, span, outer)
                                  : loader_phase(process, span, outer);
    }
}

static const Library *library_of_call(const Process *process, const char *name)
{
    static const char *const prefixes[][2] = {
        {"cublasLt", "libcublasLt."},
        {"cublas", "libcublas."},
        {"cusparse", "libcusparse."},
        {"cusolverMg", "libcusolverMg."},
        {"cusolver", "libcusolver."},
        {"cufft", "libcufft."},
        {"curand", "libcurand."},
        {"cudnn", "libcudnn."},
        {"nccl", "libnccl."},
        {"nvrtc", "libnvrtc."},
        {"nvJitLink", "libnvJitLink."},
        {"MPI_", "libmpi"},
        {"PMPI_", "libmpi"},
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(name, prefixes[i][0]))
            return process_find_library(process, prefixes[i][1]);
    return NULL;
}

const Library *span_charged_library(const Process *process, const Span *span)
{
    while (span && span->entry && span->entry->api == API_PROCESS)
        span = span->parent;
    if (!span)
        return NULL;
    Phase phase = process->span_phases[span->index];
    if (phase_is_cuda_floor(phase))
        return process->driver;
    if (phase == PHASE_JIT && python_enclosing(span, SPAN_BUILD))
        return NULL; /* the framework's, whatever it compiles with */
    if (phase == PHASE_FIRSTCALL || phase == PHASE_CUDA_CALLS)
        return NULL;
    if (!span->entry || span_is(span, ROLE_DLOPEN))
        return process_library(process, span->library);
    for (; span && span->entry; span = span->parent) {
        if (span->entry->api == API_LIBRARY)
            return library_of_call(process, span->entry->name);
        if (span->entry->api == API_LOADER || span_is(span, ROLE_COMPILE))
            return process_library(process, span->caller);
        if (span_is(span, ROLE_MODULE) || span_is(span, ROLE_DEVICE_CODE))
            return module_owner(process, span);
    }
    return NULL;
}
