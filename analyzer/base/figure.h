/* How a figure that was not measured is told from zero. Times and counts are int64_t throughout. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define UNKNOWN INT64_MIN

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline bool known(int64_t figure)
{
    return figure != UNKNOWN;
}

static inline int64_t or_zero(int64_t figure)
{
    return known(figure) ? figure : 0;
}

/* Adds what is known. The sum stays unknown until something known is added; it never overflows. */
static inline void figure_add(int64_t *sum, int64_t figure)
{
    if (known(figure) && __builtin_add_overflow(or_zero(*sum), figure, sum))
        *sum = figure > 0 ? INT64_MAX : -INT64_MAX;
}

/* figure * part / whole, with no overflow on the way; 0 when whole is 0. */
static inline int64_t figure_share(int64_t figure, int64_t part, int64_t whole)
{
    __int128 share = whole ? (__int128)figure * part / whole : 0;
    return share > INT64_MAX ? INT64_MAX : share < -INT64_MAX ? -INT64_MAX : (int64_t)share;
}

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}
