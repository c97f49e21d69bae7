/* Gives each rank of a job its own wait, the same one that a report on that rank alone shows. The
 * arena owns everything. */
#pragma once

#include "job/job.h"
#include "load/run.h"
#include "load/scan.h"

/* Measures the ranks that the scan could not, and builds the job. NULL as for job_build(). */
Job *ranks_build_job(Arena *arena, const Scan *scan, const Roster *roster,
                     const Selection *selection);
/* The rank with its ancestors and its children, and nothing else of its job. `run` is zeroed but
 * for its window and `shared`. */
bool ranks_read(Arena *arena, const Source *source, const Summary *rank, Run *run, Error *error);
/* A run of one program, as a job of one rank. */
Job *ranks_job_of_one(Arena *arena, const Run *run);
