/* The launcher may itself run under a seccomp filter that kills, as in a systemd service. Its death
 * would end the command, so a throw-away process tries the sampler's unusual system calls first. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool perf, memory;
} SafeCalls;

/* Which calls are safe to make, even if they then fail. */
SafeCalls sandbox_try(void);
