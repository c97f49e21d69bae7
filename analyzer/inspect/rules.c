#include "inspect/rules.h"

#include "base/text.h"

Finding *inspect_add_finding(Arena *arena, Findings *findings, const char *id,
                             const TreeLibrary *library, Actor actor)
{
    Finding *finding = ARRAY_PUSH(arena, findings);
    *finding = (Finding){
        .id = id, .library = library ? library->path : NULL, .cost_ns = UNKNOWN, .actor = actor};
    return finding;
}

bool inspect_is_nvidia_library(const TreeLibrary *library)
{
    static const char *const prefixes[] = {"libcublas", "libcudnn",    "libcudss",    "libcufft",
                                           "libcurand", "libcusolver", "libcusparse", "libcutensor",
                                           "libnccl.",  "libnpp",      "libnvinfer",  "libnvjpeg",
                                           "libnvshmem"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(inspection_name(library), prefixes[i]))
            return true;
    return false;
}

bool inspect_depends_on_jit(const TreeLibrary *library, int gpu)
{
    const DeviceCode *code = inspection_device_code(library);
    DeviceFit fit = code ? device_code_fit(code, gpu) : (DeviceFit){0};
    return inspect_is_nvidia_library(library) ? fit.jit > fit.runs : fit.jit > 0;
}
