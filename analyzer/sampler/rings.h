/* Which threads have one of perf's buffers. These are locked memory, which all of a user's
 * processes draw from one allowance, and `perf record` asks for the whole of it. It can make up
 * from its own `ulimit -l` what the sampler has taken, so the sampler takes no more than that.
 * When there are too few, they pass from thread to thread. */
#pragma once

#include "sampler/look.h"

/* How many there may be. */
int rings_allowed(void);
/* For a thread that is at work and has none. */
void rings_request(Looker *looker, Thread *thread);
void rings_return(Looker *looker, Thread *thread);
