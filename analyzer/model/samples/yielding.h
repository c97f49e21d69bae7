/* Finds where a rank polled for other ranks and left no stack to show it. */
#pragma once

#include "model/moment.h"

/* Gives those moments the phase PHASE_RANK_WAIT. */
void yielding_mark(const Moments *moments);
