/* The launcher of a rank that the shim has handed over. It adds to a recording that is under way:
 * it samples the rank, forwards its signals and prints nothing. */
#pragma once

#include "launch/tools.h"

/* Returns the rank's wait status, or -1 if it was not started. */
int join_run(Arena *arena, Invocation rank);
