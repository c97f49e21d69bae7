/* Which threads have one of perf's ring buffers. A ring is locked memory, which all of a user's
 * processes draw from one allowance, and `perf record` asks for the whole allowance. It can make up
 * a shortfall from its own `ulimit -l`, so the sampler takes no more than that limit. When there
 * are too few rings, the threads take turns. */
#pragma once

#include "sampler/look.h"

/* How many rings the sampler may have. */
int rings_allowed(void);
/* Gives a ring to a running thread that has none, if one is free or can be taken from another
 * thread. */
void rings_request(Looker *looker, Thread *thread);
void rings_return(Looker *looker, Thread *thread);
