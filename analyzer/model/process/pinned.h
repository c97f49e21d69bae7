/* A process's pinned host memory, by the call site that allocated it. The arena owns the list. */
#pragma once

#include "model/process/process.h"

typedef struct {
    const Site *site; /* NULL if unknown */
    int64_t allocations, frees, ns, least_bytes, most_bytes;
} PinnedSite;

typedef ARRAY(PinnedSite) PinnedSites;

PinnedSites pinned_by_site(Arena *arena, const Process *process);
/* Buffers that are all allocated first and all freed at the end are not reallocated. */
bool pinned_is_reallocated(const Process *process);
