/* Which of a site's processes belong to which job. The arena owns the lists. */
#pragma once

#include "job/roster.h"

/* Fills in each roster's `family`. */
void family_find(Arena *arena, const Summaries *summaries, Rosters *rosters);
