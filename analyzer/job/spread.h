/* How a time is spread over ranks. Each figure is one rank's own, never an average of two. */
#pragma once

#include <stddef.h>

#include "base/figure.h"

typedef struct {
    int64_t min_ns, median_ns, p95_ns, max_ns; /* UNKNOWN if there are no values */
} Spread;

/* Reorders the values. */
Spread spread_of(int64_t *values, size_t count);
