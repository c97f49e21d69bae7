/* Making the report on a recording, which `run` and `bundle` draw on too. */
#pragma once

#include "cli/command.h"
#include "job/selection.h"
#include "load/run.h"
#include "view/report.h"

enum {
    REPORT_ROWS = 8
};

/* clang-format off */
#define OPTIONS_SELECTION \
    {"job", 'j', "ID", "only this job of several"}, \
    {"rank", 'r', "LIST", "only these ranks, such as 3 or 0-7,16"}, \
    {"host", 0, "LIST", "only these hosts, such as 'gpu[01-04],login*'"}
/* clang-format on */

/* Reads those options. One that is given twice takes both lists. */
bool report_read_selection(Arena *arena, const Arguments *arguments, Selection *selection,
                           Error *error);
void report_make(Document *document, const Run *run, ReportOptions options);
