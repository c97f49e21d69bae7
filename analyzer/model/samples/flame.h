/* The wait as a flame graph: its stacks, weighted by wall time on and off the CPU. The arena owns
 * everything. */
#pragma once

#include "model/samples/sampled.h"

typedef struct Flame {
    const char *name;  /* a program, a phase, a function, or what was waited for */
    const char *place; /* a function's library or source file; else NULL */
    const char *owner; /* a function's Python package, or the name of its file; else NULL */
    bool python;
    Phase phase; /* of the time that ends here, in none of its children; PHASE_COUNT if none does */
    int64_t ns;  /* with its children's */
    ARRAY(struct Flame *) children; /* largest first */
} Flame;

/* The root's time is that of the moments. Below it stand programs, then the phase of a span if the
 * time lay in one, then frames from the outermost in, and last what was waited for. */
const Flame *sampled_flame(Arena *arena, Sampled *sampled, const Moments *moments);
