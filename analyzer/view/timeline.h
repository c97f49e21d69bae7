/* A process's spans and phases on a time axis, for the formats that draw them. Both functions do
 * nothing unless the document has `timelines`, which owns what they add. */
#pragma once

#include "model/run.h"
#include "render/document.h"

/* Time counts from the process's own exec. The label is like "A" or "rank 3", or NULL. */
void view_timeline(Document *document, const Process *process, const char *label);
/* The subject and, where whole timelines are wanted, the other processes on the same clock. */
void view_run_timelines(Document *document, const Run *run);
