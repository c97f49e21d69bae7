/* The state of the driver's cache of compiled PTX, as cuInit found it. It owns no memory. */
#pragma once

#include "model/process/process.h"

typedef struct {
    const char *path; /* NULL if it has no place */
    uint32_t filesystem;
    int64_t limit_bytes;    /* from CUDA_CACHE_MAXSIZE, or UNKNOWN */
    int64_t driver_version; /* which decides the default limit: 13000, or UNKNOWN */
    int64_t module_bytes;   /* of the modules whose PTX the driver took */
    bool off, unwritable;
    bool empty;
} JitCache;

JitCache jit_cache_of(const Process *process);
