/* Which of a recording's jobs a report is about. Results point into the arguments. */
#pragma once

#include "job/roster.h"

/* Whether they are many jobs to rank, and not attempts at one. */
bool choice_is_tree(const Rosters *rosters);
/* The process with that pid that `firstcall run` has just started on this host, or NULL. */
const Summary *choice_own_launch(const Summaries *summaries, int64_t launch_pid);
/* The parallel job that `own` started or is part of, or else the latest; NULL if there is none.
 * `own` may be NULL. Adds the number of parallel jobs to `count`. */
const Roster *choice_of_job(const Rosters *rosters, const Summary *own, int64_t *count);
/* Whether a later `firstcall run`, which started no ranks, has used the job's directory. */
bool choice_is_outdated(const Summaries *summaries, const Roster *roster, const Summary *own);
