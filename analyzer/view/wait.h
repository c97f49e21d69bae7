/* The wait in a report: its lead, its tables and its JSON. Text lives in the document's arena. */
#pragma once

#include "document/document.h"
#include "findings/verdict.h"

/* In wait_lead.c. The answer, in a few sentences. `job` may be NULL. */
const char *view_wait_lead(Arena *arena, const Wait *wait, const Job *job, const Verdict *verdict);
/* A sentence on the damaged parts of the recording, or NULL if there are none. The damage `told`,
 * which may be NULL, is reported elsewhere and is left out. */
const char *view_damage(Arena *arena, const ProcessTree *tree, const char *told);
/* In wait_trouble.c. The sentences on a program or ranks that failed, hung or were stopped; or
 * "". */
const char *view_wait_trouble(Arena *arena, const Wait *wait, const Job *job,
                              const Verdict *verdict);

/* What follows the answer on the first screen: the stages, notes on the first CUDA call and the
 * loader, and the findings, with their JSON. All that is added afterwards is detail. */
void view_wait_reply(Document *document, const Wait *wait, const Verdict *verdict,
                     const Findings *findings);
/* Where the wait went, in rows that add up to it. */
void view_wait_budget(Document *document, const Wait *wait, const Verdict *verdict);
/* The other programs, what samples saw within long steps, and the rest of the run. */
void view_wait_detail(Document *document, const Wait *wait, size_t rows);
/* "The wait runs from the start of job.sh to main." */
const char *view_wait_bounds(Arena *arena, const Wait *wait);

/* In wait_json.c. Sets the `wait` key. */
void view_wait_json(Document *document, const Wait *wait);
