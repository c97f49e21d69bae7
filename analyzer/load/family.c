#include "load/family.h"

#define SHARED SIZE_MAX /* in Summary.family, which is otherwise a roster's index + 1, or 0 */

static void mark_ancestors(const Summary *rank, size_t family)
{
    for (Summary *above = summary_above(rank); above && above->family != family;
         above = summary_above(above)) {
        if (above->family == SHARED)
            return;
        above->family = above->family ? SHARED : family;
    }
}

/* A script that starts several jobs belongs to none of them, or each job's wait would include the
 * earlier jobs. */
void family_find(Arena *arena, const Summaries *summaries, Rosters *rosters)
{
    for (size_t i = 0; i < rosters->count; i++)
        ARRAY_EACH (rank, &rosters->items[i].ranks)
            mark_ancestors(*rank, i + 1);
    for (size_t i = 0; i < rosters->count; i++)
        ARRAY_EACH (rank, &rosters->items[i].ranks)
            (*rank)->family = i + 1;
    ARRAY_EACH (summary, summaries) {
        const Summary *marked = *summary;
        while (marked && !marked->family)
            marked = summary_above(marked);
        if (marked && marked->family != SHARED)
            *ARRAY_PUSH(arena, &rosters->items[marked->family - 1].family) = *summary;
    }
}
