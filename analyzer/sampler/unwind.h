/* A thread's native stack, from a snapshot of its registers. */
#pragma once

#include "sampler/perf.h"
#include "sampler/proc.h"
#include "sampler/space.h"

enum {
    UNWIND_MOST_FRAMES = 64
};

/* Appends to `frames`. If `stop_at_python`, it ends before CPython's evaluation loop. */
void unwind(AddressSpace *space, Memory *memory, const Snapshot *snapshot, bool stop_at_python,
            Frames *frames);
