/* A process's kernel launches, added up. It owns no memory. */
#pragma once

#include "model/process/process.h"

typedef struct {
    int64_t kernel_count, count;
    int64_t later_count,
        later_ns;           /* all but each kernel's first; the time is scaled from a sample */
    const Library *busiest; /* the holder of the kernel that was launched most, or NULL */
    struct {
        const char *name; /* mangled, or NULL */
        int64_t first_ns, later_mean_ns;
    } slowest; /* the kernel with the slowest first launch */
} Launches;

Launches launches_of(const Process *process);
