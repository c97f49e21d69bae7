/* Tells apart the runs that an unnamed job left in one directory. */
#include "base/map.h"
#include "job/roster.h"

/* How many times each rank is there, or 0 if that differs between ranks. */
static size_t even_repeats(const Summaries *ranks)
{
    size_t repeats = 0;
    for (size_t first = 0, end = 0; first < ranks->count; first = end) {
        while (end < ranks->count &&
               ranks->items[end]->place.rank == ranks->items[first]->place.rank)
            end++;
        if (repeats && end - first != repeats)
            return 0;
        repeats = end - first;
    }
    return repeats;
}

static int by_time(const void *left, const void *right)
{
    return ORDER((*(Summary *const *)left)->node.real_time_ns,
                 (*(Summary *const *)right)->node.real_time_ns);
}

static int by_rank(const void *left, const void *right)
{
    return ORDER((*(Summary *const *)left)->place.rank, (*(Summary *const *)right)->place.rank);
}

static size_t longest_pause(Summary *const *ranks, size_t after, size_t last)
{
    size_t best = last;
    for (size_t i = after + 1; i < last; i++)
        if (ranks[i]->node.real_time_ns - ranks[i - 1]->node.real_time_ns >
            ranks[best]->node.real_time_ns - ranks[best - 1]->node.real_time_ns)
            best = i;
    return best;
}

/* A run ends at the longest pause between a rank's start and the next start of the same rank. */
static size_t end_of_run(const Summaries *ranks, size_t first)
{
    Arena scratch = {0};
    Map seen = {0};
    size_t end = ranks->count;
    for (size_t i = first; i < end; i++) {
        void **place =
            map_at(&scratch, &seen,
                   arena_printf(&scratch, "%lld", (long long)ranks->items[i]->place.rank));
        if (*place)
            end = longest_pause(ranks->items, (size_t)((Summary **)*place - ranks->items), i);
        *place = &ranks->items[i];
    }
    arena_free(&scratch);
    return end;
}

/* Hosts' clocks are compared only as a last resort, when some run lacks some rank. */
void rosters_add_reruns(Arena *arena, Summaries *ranks, Rosters *rosters)
{
    size_t repeats = even_repeats(ranks);
    for (size_t run = 0; run < repeats; run++) {
        Summaries chosen = {0};
        for (size_t i = run; i < ranks->count; i += repeats)
            *ARRAY_PUSH(arena, &chosen) = ranks->items[i];
        rosters_add(arena, chosen, rosters);
    }
    if (repeats)
        return;
    ARRAY_SORT(ranks, by_time);
    for (size_t first = 0, end; first < ranks->count; first = end) {
        end = end_of_run(ranks, first);
        Summaries chosen = {ranks->items + first, end - first, end - first};
        ARRAY_SORT(&chosen, by_rank);
        rosters_add(arena, chosen, rosters);
    }
}
