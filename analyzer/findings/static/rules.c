#include "findings/static/rules.h"

#include "base/text.h"
#include "findings/command.h"
#include "findings/cures.h"
#include "findings/known/advise.h"

Findings inspect_findings(Arena *arena, const Inspection *inspection)
{
    static InspectRule *const rules[] = {
        inspect_unresolved_symbol, inspect_ptx_jit,        inspect_jit_cache,
        inspect_eager_device_code, inspect_library_search, inspect_unused_library,
        inspect_relocation,
    };
    Findings findings = {0};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i](arena, inspection, &findings);
    known_advise(arena, &findings, NULL);
    const TreeLibrary *root = inspection->tree.libraries.items[0];
    CommandLine line = {0};
    if (root->facts->is_program)
        *ARRAY_PUSH(arena, &line.program) =
            strchr(root->path, '/') ? root->path : arena_printf(arena, "./%s", root->path);
    ARRAY_EACH (finding, &findings)
        command_finish(arena, finding, &line);
    return findings;
}

Finding *inspect_add_finding(Arena *arena, Findings *findings, FindingId id,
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
