/* Sorts the processes of a recording into jobs, with one process for each rank. The arena owns the
 * lists. */
#pragma once

#include "job/summary.h"

typedef struct {
    Summaries ranks;    /* ascending, each once; a lone process with no rank is a job of one */
    int64_t started_ns; /* real time */
    Summaries family;   /* the ranks, and what ran above and below them alone; see load/family.h */
} Roster;

typedef ARRAY(Roster) Rosters;

/* In the order that they started. Jobs of mere helpers count only if there is no other. */
Rosters rosters_find(Arena *arena, const Summaries *summaries);
/* Whether the launcher gave both processes the same job ids and size. */
bool roster_same_launch(const Summary *a, const Summary *b);

/* srun --pty calls its shell rank 0 of several, and a command typed there inherits that without
 * being parallel. A step that is started from there inherits it too, but has other ranks. */
static inline bool roster_is_parallel(const Roster *roster)
{
    const Summary *first = roster->ranks.items[0];
    bool is_typed = first->has_terminal && first->place.rank == 0 && first->place.step_id &&
                    !first->place.launch_id && !first->is_task;
    return roster->ranks.count > 1 || (first->place.size > 1 && !is_typed);
}

/* In reruns.c. `ranks` is sorted by rank, and holds some more than once: the launcher has no name
 * for its jobs, and was run again. */
void rosters_add_reruns(Arena *arena, Summaries *ranks, Rosters *rosters);
void rosters_add(Arena *arena, Summaries ranks, Rosters *rosters);
