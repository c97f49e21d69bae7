/* A thread's native stack, from a snapshot of its registers. */
#pragma once

#include "sample/perf.h"
#include "sample/proc.h"
#include "sample/space.h"

enum {
    UNWIND_MOST_FRAMES = 64
};

/* Appends to `frames`. If `stop_at_python`, it ends before CPython's evaluation loop. */
void unwind(Space *space, Memory *memory, const Snapshot *snapshot, bool stop_at_python,
            Frames *frames);
