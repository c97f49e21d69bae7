/* Which summarised process started which, on each host. It is as much of model/tree/tree.h as can
 * be had without reading a file again. The arena owns the lists. */
#pragma once

#include "job/roster.h"

/* Sets each one's `above`. */
void kin_link(const Summaries *summaries);
/* The outermost process above it, or itself, that `firstcall run` started; or NULL. */
const Summary *kin_launch(const Summary *summary);
/* Fills in each roster's `family`. */
void kin_find_families(Arena *arena, const Summaries *summaries, Rosters *rosters);
