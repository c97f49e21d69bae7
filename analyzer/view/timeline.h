/* A process's spans and phases on a time axis, for the formats that draw them. */
#pragma once

#include "model/process.h"
#include "render/document.h"

/* Does nothing unless the document has `timelines`. The label is like "A" or "rank 3", or NULL. */
void view_timeline(Document *document, const Process *process, const char *label);
