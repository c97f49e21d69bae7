/* Each file system that a run waited for, and its load from one node and from the job. */
#pragma once

#include "document/document.h"
#include "model/wait/wait.h"

void view_file_systems(Document *document, const Wait *wait, int64_t node_count);
