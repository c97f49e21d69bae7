#include "base/lookups.h"

#include <string.h>

static char found, missing; /* their addresses are the map's values */

static void add(Arena *arena, Lookups *lookups, const char *path, char *answer)
{
    char *copy = arena_strdup(arena, path);
    for (char *end = copy + strnlen(copy, strlen(lookups->mount)); *end;) {
        end = strchrnul(end + 1, '/');
        char separator = *end;
        *end = '\0';
        void **known = map_at(arena, &lookups->known, copy);
        *end = separator;
        if (!*known) {
            *known = answer;
            lookups->paths++;
            lookups->failed += answer == &missing;
        }
        if (*known == &missing)
            return;
    }
}

void lookups_add_found(Arena *arena, Lookups *lookups, const char *path)
{
    add(arena, lookups, path, &found);
}

void lookups_add_missing(Arena *arena, Lookups *lookups, const char *path)
{
    add(arena, lookups, path, &missing);
}
