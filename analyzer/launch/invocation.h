/* A program as it is about to be started. The arena owns everything. */
#pragma once

#include "base/array.h"

typedef struct {
    const char *path;
    Strings arguments, environment;
    const char *warning; /* a sentence on what will not be recorded, or NULL */
} Invocation;

/* A copy that ends with NULL, for exec. */
static inline char *const *invocation_list(Arena *arena, const Strings *texts)
{
    char **list = arena_alloc(arena, texts->count + 1, sizeof *list);
    return texts->count ? memcpy(list, texts->items, texts->count * sizeof *list) : list;
}
