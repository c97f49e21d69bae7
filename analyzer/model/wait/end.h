/* The one choice of where a wait ends. Times are on the tree's clock. */
#pragma once

#include "model/wait/wait.h"

/* Sets wait->end and wait->steady, and may add a note. The rest of the wait has only its tree,
 * window, samples and bounds so far. */
void end_find(Arena *arena, Wait *wait, const RunCourse *course);
/* When the subject began to exit, or else was last seen. */
int64_t end_leaving_ns(const Node *subject);
