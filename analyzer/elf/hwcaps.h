/* The subdirectories for optimised libraries that glibc searches on this CPU. The arena owns the
 * lists. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

typedef struct {
    const char *platform; /* what $PLATFORM stands for, or NULL */
    Strings levels;       /* under glibc-hwcaps/, best first */
    Strings legacy;       /* "tls", the platform and the CPU's features, outermost first */
    uint64_t legacy_bits; /* `legacy` as the bits of ld.so.cache */
} Hwcaps;

/* For a file of another CPU, only what all CPUs of that kind have. `knows_x86_features` is whether
 * the loader has the haswell platform, which came with glibc 2.26. */
Hwcaps hwcaps_detect(Arena *arena, int machine, bool knows_x86_features);
