/* Decides what a recording is, which may be one program, a parallel job or a tree of many, and
 * loads as little as that needs. The arena owns everything. */
#pragma once

#include "job/job.h"
#include "load/run.h"
#include "load/scan.h"

/* A tree of many jobs. */
typedef struct {
    Scan scan;
    Rosters rosters;
} SiteJobs;

/* As run_load(), for a source that is open. For a tree it fills in `site`, and the run then has
 * only its path, source and notes. */
bool load_source(Arena *arena, const Source *source, const Selection *selection, Run *run,
                 SiteJobs *site, Error *error);
/* As run_load(), with a selection that allows no survey. */
bool load_path(Arena *arena, const char *path, const Selection *selection, Run *run, Error *error);
/* Makes the rank that sets the job's pace the subject of `run`, which is zeroed but for its window
 * and notes. Its wait passes to the ranks that it waits for. */
bool load_pace_setter(Arena *arena, const Scan *scan, const Job *job, Run *run, Error *error);
