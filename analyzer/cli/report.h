/* Making the report on a recording, which `run` does too. */
#pragma once

#include "model/run.h"
#include "view/report.h"

enum {
    REPORT_ROWS = 8
};

void report_make(Document *document, const Run *run, ReportOptions options);
