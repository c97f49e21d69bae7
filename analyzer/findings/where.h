/* Where a finding's time was spent: at which line of the user's, and on which rank. */
#pragma once

#include "findings/review.h"

/* Sets the finding's `where`, `rank` and `others_in` from the moments that it has claimed. */
void where_locate(Review *review, Finding *finding, const Claim *claim);
/* The user's own FILE:LINE that led to a moment, or NULL. It lives in the arena. */
const char *where_of(Arena *arena, const Wait *wait, const Moment *moment);
