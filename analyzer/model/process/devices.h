/* Which GPUs and contexts a process used, and beside how many ranks. Lists live in the arena. */
#pragma once

#include "model/process/process.h"

typedef struct {
    int64_t visible;
    Strings used;    /* those that got a context, as CUDA_VISIBLE_DEVICES would name them */
    bool used_first; /* the used ones come first, so hiding the others renumbers none */
    int64_t busiest; /* the ordinal with the most launches and copies, or UNKNOWN */
} DeviceUse;

DeviceUse devices_of(Arena *arena, const Process *process);
/* The number of ranks that its launcher started, or UNKNOWN. */
int64_t process_job_size(const Process *process);
/* Whether a span that made a context (ROLE_CONTEXT) made one that no work needed. */
bool context_was_idle(const Process *process, const Span *span);
