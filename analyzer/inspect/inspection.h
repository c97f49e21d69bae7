/* All that `firstcall inspect` learns about a file, without running it. The arena owns it. */
#pragma once

#include "elf/unresolved.h"
#include "inspect/servers.h"

typedef struct {
    const char *path;
    const char *library_path; /* LD_LIBRARY_PATH, or NULL */
    Targets gpus;             /* empty for those of this machine */
} InspectRequest;

typedef struct {
    Tree tree;
    bool references_known;
    Targets gpus; /* what the device code is judged against; may be empty */
    bool gpus_are_local;
    int64_t shorter_path_failed_probes; /* with `shorter_library_path`; UNKNOWN without one */
    const char *shorter_library_path;   /* loads the same files, or NULL */
    UnresolvedList unresolved;
    const char *shadowing_directory;    /* without which nothing is unresolved, or NULL */
    const char *resolving_library_path; /* LD_LIBRARY_PATH without it */
    ServerLoads servers;
    bool uses_cuda;
    int cuda_runtime_version; /* of the shared runtime, as major * 100 + minor, or 0 */
    struct {
        bool bind_now, eager_modules, lazy_modules, eager_data, jit_cache_off;
    } environment;
} Inspection;

bool inspection_make(Arena *arena, const InspectRequest *request, Inspection *inspection,
                     Error *error);
/* The file name by which people know a library. */
const char *inspection_name(const TreeLibrary *library);
/* NULL for a library that has none, or was not read. */
const DeviceCode *inspection_device_code(const TreeLibrary *library);
/* Whether a search path must keep the directory: it supplies a library, or may supply the CUDA
 * driver. */
bool inspection_needs_directory(const Inspection *inspection, const SearchDirectory *directory);
/* Whether an unresolved symbol or version stops the program at load, and not only at a call. */
bool inspection_cannot_load(const Inspection *inspection);
