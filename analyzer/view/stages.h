/* A run's stages, in words. Text lives in the arena. */
#pragma once

#include "document/document.h"
#include "findings/verdict.h"

/* The table of stages, a sentence on how the wait's end was found, and the `stages` key. */
void view_stages(Document *document, const Wait *wait);
/* The table alone. */
void view_stage_table(Document *document, const Wait *wait);
/* "read_mesh, on rank 0", "importing torch", "steady work: do_md" */
const char *view_stage_name(Arena *arena, const Wait *wait, const Stage *stage);
/* "a loop of do_force and update in do_md", "kernel launches" */
const char *view_steady_work(Arena *arena, const Wait *wait);
