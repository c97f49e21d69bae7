/* The report on a recording: the answer, the budget, the findings, then the detail. */
#pragma once

#include "document/document.h"
#include "findings/finding.h"
#include "load/run.h"

typedef struct {
    size_t rows;    /* the most that a table of detail shows */
    bool with_json; /* false when only the blocks will be printed */
} ReportOptions;

/* `findings` are the subject's. */
void view_report(Document *document, const Run *run, const Findings *findings,
                 ReportOptions options);

/* Its parts, in report_detail.c and report_json.c. */
void view_detail(Document *document, const Wait *wait, size_t rows);
json_t *view_process_json(Arena *arena, const Process *process);
