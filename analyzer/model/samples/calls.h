/* A sampled thread's time as a tree of calls, in order of time. It is what stages are cut from, and
 * where loops are found.
 *
 * From the root, each callee of a frame gets the stretches in which it was seen. Callees that keep
 * taking turns are one stretch, a loop. Any other long stretch is divided again by its own callees.
 * Only frames that a person would know count: none of libc, of an interpreter, or below an MPI
 * call. The arena owns everything, and times are on the tree's clock. */
#pragma once

#include "model/samples/sampled.h"

/* A step down a stack: a function, as called from one line of the user's script. */
typedef struct {
    const SampledStack *frame;  /* NULL for that line's own time */
    const SampledStack *script; /* the frame that has the line, if it is the caller; else NULL */
} Callee;

typedef struct {
    Callee callee;
    int64_t ns, turns, longest_ns;
} LoopMember;

typedef struct CallStretch {
    const struct CallStretch *parent;
    int64_t start_ns, end_ns;
    Callee callee; /* zeroed for the root, for a loop, and for the parent's own time */
    /* The children cover the stretch with no gap. A loop has one child, which is its first pass.
     */
    ARRAY(struct CallStretch *) children;
    ARRAY(LoopMember) members; /* of a loop, the largest first; else none */
    int64_t first_pass_end_ns; /* of a loop */
} CallStretch;

/* NULL if no stack of that node's first thread lies between the two times. */
const CallStretch *calls_divide(Arena *arena, Sampled *sampled, const Node *node, int64_t start_ns,
                                int64_t end_ns);
bool callee_equal(const Callee *a, const Callee *b);

static inline int64_t stretch_ns(const CallStretch *stretch)
{
    return stretch->end_ns - stretch->start_ns;
}
