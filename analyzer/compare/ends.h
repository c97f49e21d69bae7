/* Makes two sides judge the same wait. One side's runs may show steady work where the other's show
 * none, and their waits would then differ by that work and not by their starts. */
#pragma once

#include "compare/side.h"

typedef enum {
    ENDS_ALIKE,
    ENDS_MOVED, /* to the end of the run, on both sides */
    ENDS_UNLIKE /* they differ, and a side was stopped before the end of its run */
} Ends;

/* If it moves the ends, it points `a` and `b` at copies of the sides, in the arena. */
Ends ends_align(Arena *arena, const Side **a, const Side **b);
