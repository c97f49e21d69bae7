/* The reports on a parallel job and on a tree of jobs, and what a comparison says about jobs. */
#pragma once

#include "document/document.h"
#include "findings/job/findings.h"
#include "findings/job/survey.h"

#include "load/run.h"
#include "view/report.h"

/* Leaves `processes` empty and draws no timeline: those need ranks to be read again. */
void view_job(Document *document, const Run *run, const Findings *findings, ReportOptions options);
void view_survey(Document *document, const Run *run, const Survey *survey, size_t rows);
/* Adds to a comparison. Does nothing unless a side is a parallel job. */
void view_scaling(Document *document, const Run *a, const Run *b);

/* The parts of view_job(), in job_spreads.c, job_detail.c and job_json.c. */
const char *view_ranks_counted(Arena *arena, size_t count);

void view_job_phases(Document *document, const Job *job);
void view_job_hosts(Document *document, const Job *job, size_t rows);
void view_job_libraries(Document *document, const Job *job, size_t rows);
void view_job_packages(Document *document, const Job *job, size_t rows);
void view_job_calls(Document *document, const Job *job, size_t rows);
void view_job_later(Document *document, const Job *job);
void view_job_detail(Document *document, const Job *job, size_t rows);
json_t *view_job_json(const Job *job, const Process *typical);
