/* Notes on what a recording lacks, and which of them a short reply has room for. */
#pragma once

#include "document/document.h"
#include "model/wait/wait.h"

/* Adds a block for each. Those that bear on the wait's answer are on the first screen, and the
 * rest are details. `wait` may be NULL. All that is added afterwards is detail. */
void view_caveats(Document *document, const Wait *wait, const Strings *notes);
