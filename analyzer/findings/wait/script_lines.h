/* The part of slow-wrapper that blames a job script's lines, where bash has shown them. */
#pragma once

#include "findings/review.h"

/* A finding for each slow line, for the module commands together, and for each sourced file that is
 * slow only as a whole. */
void script_lines_review(Review *review);
