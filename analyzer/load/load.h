/* Decides what a recording is, which may be one program, a parallel job or a tree of many, and
 * loads as little as that needs. The arena owns everything. */
#pragma once

#include "job/job.h"
#include "load/run.h"
#include "load/scan.h"

/* As run_load(), for a source that is open. For a tree it fills in `jobs`, and the run then has
 * only its path, source and notes. */
bool load_source(Arena *arena, const Source *source, const Selection *selection, Run *run,
                 Rosters *jobs, Error *error);
/* As run_load(), with a selection that allows no survey. */
bool load_path(Arena *arena, const char *path, const Selection *selection, Run *run, Error *error);
/* Makes one scanned process the subject of `run`, which is zeroed but for its window and notes. */
bool load_process(Arena *arena, const Scan *scan, const Summary *summary, Run *run, Error *error);
