#include "inspect/rules.h"
#include "rules/cures.h"

#include "base/text.h"

Finding *inspect_add_finding(Arena *arena, Findings *findings, const char *id,
                             const TreeLibrary *library)
{
    Finding *finding = ARRAY_PUSH(arena, findings);
    *finding = (Finding){.id = id, .library = library ? library->path : NULL, .cost_ns = UNKNOWN};
    return finding;
}

bool inspect_is_nvidia_library(const TreeLibrary *library)
{
    return cure_is_nvidia_library(inspection_name(library));
}

bool inspect_depends_on_jit(const TreeLibrary *library, int gpu)
{
    const DeviceCode *code = inspection_device_code(library);
    DeviceFit fit = code ? device_code_fit(code, gpu) : (DeviceFit){0};
    return inspect_is_nvidia_library(library) ? fit.jit > fit.runs : fit.jit > 0;
}
