/* A recorded process's place in its job. Texts point into the variables. */
#pragma once

#include "ranks.h"
#include "recording/trace.h"

/* As ranks_place(), but a number that is absent is UNKNOWN. */
Placement placement_of(const Pairs *variables);
/* The same for NAME=value settings. */
Placement placement_of_environment(const Strings *environment);
/* Whether a launcher started several of the command with this pid and environment. */
bool placement_is_among_ranks(const Placement *place, const Strings *environment, int64_t pid);
/* What people call the job: "4711.0", or the launcher's own id; NULL if it has neither. */
const char *placement_job_id(Arena *arena, const Placement *place);
/* The directory within a recording that holds this rank's files. */
const char *placement_shard(Arena *arena, const char *directory, const Placement *place);
