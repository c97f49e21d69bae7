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

/* Its parts, in report_budget.c, report_detail.c and report_json.c. */
void view_budget(Document *document, const Budget *budget);
Table *view_budget_table(Document *document);
/* A NULL label stands for the phase's own. */
void view_budget_row(Document *document, Table *table, const char *label, const Share *share,
                     int64_t whole_ns, const char *culprit);
/* The row of all that is too small for its own, unless that is nothing. */
void view_budget_rest(Document *document, Table *table, int64_t ns, int64_t whole_ns);
void view_detail(Document *document, const Process *process, size_t rows);
json_t *view_process_json(Arena *arena, const Process *process);
