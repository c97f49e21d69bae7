/* Follows a rank's wait to the rank that it waits for. The arena owns the result. */
#pragma once

#include "model/samples/sampled.h"

/* Returns moments that cover the same time. Until `end_ns`, each moment in which the subject waited
 * for other ranks is replaced by what one of tree->peers was doing, unless that peer was waiting
 * too. Any moment that kept other ranks waiting gets its `others_in`. */
Moments ranks_follow(Arena *arena, const ProcessTree *tree, Sampled *sampled,
                     const Moments *moments, int64_t end_ns);
