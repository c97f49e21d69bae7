/* Tells a recorded process that is still running from one that was killed. */
#pragma once

#include <stdint.h>

/* The monotonic time now, if this is that host and the pid is still the process that was there at
 * `seen_ns`; or else UNKNOWN. */
int64_t running_now_ns(const char *host, int64_t pid, int64_t seen_ns);
