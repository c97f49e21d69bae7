/* Sorts the processes of a recording into jobs, with one process for each rank. The arena owns the
 * lists. */
#pragma once

#include "job/summary.h"

typedef struct {
    Summaries ranks;    /* ascending, each once; a lone process with no rank is a job of one */
    int64_t started_ns; /* real time */
} Roster;

typedef ARRAY(Roster) Rosters;

/* In the order that they started. Jobs of mere helpers count only if there is no other. */
Rosters rosters_find(Arena *arena, const Summaries *summaries);
/* Whether the launcher gave both the same names and size. */
bool roster_same_launch(const Summary *a, const Summary *b);

static inline bool roster_is_parallel(const Roster *roster)
{
    return roster->ranks.count > 1 || roster->ranks.items[0]->place.size > 1;
}

/* In reruns.c. `ranks` is sorted by rank, and holds some more than once: the launcher has no name
 * for its jobs, and was run again. */
void rosters_add_reruns(Arena *arena, Summaries *ranks, Rosters *rosters);
void rosters_add(Arena *arena, Summaries ranks, Rosters *rosters);
