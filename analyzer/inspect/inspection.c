#include "inspect/inspection.h"

#include <limits.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "elf/references.h"
#include "inspect/gpu.h"

const char *inspection_name(const TreeLibrary *library)
{
    return text_basename(library->name);
}

const DeviceCode *inspection_device_code(const TreeLibrary *library)
{
    const DeviceCode *code = library->facts ? &library->facts->device_code : NULL;
    return code && (code->fatbin_count || code->problem) ? code : NULL;
}

/* The shared CUDA runtime's version. Its soname has only the major version, but is a link to a file
 * such as libcudart.so.11.2.152. */
static int find_runtime_version(const Tree *tree)
{
    static const char prefix[] = "libcudart.so.";
    ARRAY_EACH (library, &tree->libraries) {
        char real[PATH_MAX];
        if (!(*library)->facts || !text_starts_with(inspection_name(*library), prefix) ||
            !realpath((*library)->path, real) || !text_starts_with(text_basename(real), prefix) ||
            text_equal(text_basename(real), "libcudart.so.11.0")) /* the soname of all 11.x */
            continue;
        char *rest;
        long major = strtol(text_basename(real) + strlen(prefix), &rest, 10);
        long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : -1;
        if (major > 0 && major < 100 && minor >= 0 && minor < 100)
            return (int)(major * 100 + minor);
    }
    return 0;
}

static bool is_set_to(const char *name, const char *value)
{
    const char *setting = getenv(name);
    return setting && strcasecmp(setting, value) == 0;
}

static void read_environment(Inspection *inspection)
{
    const char *bind_now = getenv("LD_BIND_NOW");
    inspection->environment.bind_now = bind_now && *bind_now;
    inspection->environment.eager_modules = is_set_to("CUDA_MODULE_LOADING", "EAGER");
    inspection->environment.lazy_modules = is_set_to("CUDA_MODULE_LOADING", "LAZY");
    inspection->environment.eager_data = is_set_to("CUDA_MODULE_DATA_LOADING", "EAGER");
    inspection->environment.jit_cache_off = is_set_to("CUDA_CACHE_DISABLE", "1");
}

bool inspection_cannot_load(const Inspection *inspection)
{
    ARRAY_EACH (item, &inspection->unresolved)
        if (!item->at_first_call || inspection->environment.bind_now)
            return true;
    return false;
}

/* A runtime opens the driver with dlopen, and its directory may exist only on compute nodes. */
bool inspection_needs_directory(const Inspection *inspection, const SearchDirectory *directory)
{
    if (directory->found_count)
        return true;
    Arena scratch = {0};
    const char *path = *directory->path ? directory->path : ".";
    bool may_hold_driver = access(arena_printf(&scratch, "%s/libcuda.so.1", path), F_OK) == 0 ||
                           (inspection->uses_cuda && access(path, F_OK) != 0);
    arena_free(&scratch);
    return may_hold_driver;
}

/* LD_LIBRARY_PATH without that directory or, if it is NULL, without those that are not needed. */
static const char *library_path_without(Arena *arena, const Inspection *inspection,
                                        const SearchDirectory *unwanted)
{
    Strings kept = {0};
    ARRAY_EACH (place, &inspection->tree.directories) {
        const SearchDirectory *directory = *place;
        if (directory->source == FOUND_IN_LIBRARY_PATH &&
            (unwanted ? directory != unwanted : inspection_needs_directory(inspection, directory)))
            *ARRAY_PUSH(arena, &kept) = *directory->written ? directory->written : ".";
    }
    return text_join(arena, &kept, ":");
}

/* Finds a directory of LD_LIBRARY_PATH whose library lacks a symbol, and hides a later library that
 * has it. */
static void find_shadowing(Arena *arena, const char *path, ResolveOptions options,
                           Inspection *inspection)
{
    const TreeLibrary *provider = NULL;
    ARRAY_EACH (item, &inspection->unresolved)
        if (!provider && item->provider && item->provider->found_by == FOUND_IN_LIBRARY_PATH)
            provider = item->provider;
    if (!provider)
        return;
    options.library_path = library_path_without(arena, inspection, provider->directory);
    options.headers_only = true;
    Arena scratch = {0};
    Tree tree;
    Error ignored;
    if (resolve_tree(&scratch, path, &options, &tree, &ignored) && !resolve_first_missing(&tree) &&
        !unresolved_find(&scratch, &tree).count) {
        inspection->shadowing_directory = provider->directory->path;
        inspection->resolving_library_path = options.library_path;
    }
    arena_free(&scratch);
}

/* A shorter LD_LIBRARY_PATH is suggested only if it resolves to the same files. */
static void shorten_library_path(Arena *arena, const char *path, ResolveOptions options,
                                 Inspection *inspection)
{
    inspection->shorter_path_failed_probes = UNKNOWN;
    bool has_useless = false;
    ARRAY_EACH (directory, &inspection->tree.directories)
        has_useless |= (*directory)->source == FOUND_IN_LIBRARY_PATH &&
                       !inspection_needs_directory(inspection, *directory);
    if (!has_useless || resolve_first_missing(&inspection->tree))
        return;
    options.library_path = library_path_without(arena, inspection, NULL);
    options.headers_only = true;
    Arena scratch = {0};
    Tree tree;
    Error ignored;
    if (resolve_tree(&scratch, path, &options, &tree, &ignored) &&
        resolve_same_files(&inspection->tree, &tree)) {
        inspection->shorter_library_path = options.library_path;
        inspection->shorter_path_failed_probes = tree.failed_probes;
    }
    arena_free(&scratch);
}

static void choose_gpus(Arena *arena, const InspectRequest *request, Inspection *inspection)
{
    bool has_device_code = false;
    ARRAY_EACH (library, &inspection->tree.libraries)
        has_device_code |= inspection_device_code(*library) != NULL;
    inspection->gpus = request->gpus;
    if (!request->gpus.count && has_device_code) {
        inspection->gpus = gpu_find_local(arena);
        inspection->gpus_are_local = inspection->gpus.count > 0;
    }
}

bool inspection_make(Arena *arena, const InspectRequest *request, Inspection *inspection,
                     Error *error)
{
    *inspection = (Inspection){0};
    ResolveOptions options = {.library_path = request->library_path,
                              .preload = getenv("LD_PRELOAD")};
    if (!resolve_tree(arena, request->path, &options, &inspection->tree, error))
        return false;
    inspection->references_known = references_find(&inspection->tree);
    inspection->cuda_runtime_version = find_runtime_version(&inspection->tree);
    ARRAY_EACH (library, &inspection->tree.libraries)
        inspection->uses_cuda |=
            (*library)->facts && (*library)->facts->cuda_runtime != CUDA_RUNTIME_NONE;
    inspection->unresolved = unresolved_find(arena, &inspection->tree);
    find_shadowing(arena, request->path, options, inspection);
    shorten_library_path(arena, request->path, options, inspection);
    inspection->servers = servers_measure(arena, &inspection->tree);
    choose_gpus(arena, request, inspection);
    read_environment(inspection);
    return true;
}
