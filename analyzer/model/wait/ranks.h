/* Follows a rank's wait to the rank that it waits for. The arena owns the result. */
#pragma once

#include "model/samples/sampled.h"

/* The same stretch of time. Until `end_ns`, the moments in which the subject waited for other ranks
 * are given to what one of tree->peers was doing, if it was not waiting too. Any moment that kept
 * other ranks waiting gets its `others_in`. */
Moments ranks_follow(Arena *arena, const ProcessTree *tree, Sampled *sampled,
                     const Moments *moments, int64_t end_ns);
