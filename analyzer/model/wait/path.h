/* Finds the path of a wait: for each moment of a command, the process that it was waiting for. The
 * arena owns everything. */
#pragma once

#include "model/samples/sampled.h"

/* From the start of the subject's oldest ancestor to the last that was seen of any of them. */
Moments path_find(Arena *arena, const ProcessTree *tree, Sampled *sampled);

/* The same for another rank of the job, from its own start to `end_ns` at most. */
Moments path_of_peer(Arena *arena, const Node *peer, Sampled *sampled, int64_t end_ns);

/* A stretch in which a child had something to do, while its parent had not. */
typedef struct {
    const Node *child;
    int64_t start_ns, end_ns;
    bool estimated;
} Turn;

typedef ARRAY(Turn) Turns;

/* The turns of `children` in a moment of their parent's, in order and with no overlap. */
Turns turns_find(Arena *arena, const Moment *moment, const Nodes *children, Sampled *sampled);
