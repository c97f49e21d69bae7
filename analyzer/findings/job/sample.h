/* The ranks of a job that are read again in full. The arena owns the results. */
#pragma once

#include "job/job.h"

typedef ARRAY(const Rank *) RankList;

/* The ranks to review, in ascending order: all of them if there are at most `most`. Otherwise the
 * ranks that stand out, and others spread evenly from slow to quick. */
RankList job_sample(Arena *arena, const Job *job, size_t most);
/* Reads a rank again in full, with what its ELF files tell. NULL if its file has gone. */
Process *job_read_rank(Arena *arena, const Job *job, const Rank *rank);
