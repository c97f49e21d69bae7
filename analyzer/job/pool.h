/* Texts and lists of libraries that many processes share, so that equal ones are the same pointer.
 * The pool's arena owns everything. */
#pragma once

#include "base/map.h"
#include "model/process/process.h"

/* Makes room for exactly this many, where ARRAY_PUSH alone would take up to twice as much. */
#define RESERVE(arena, array, room) \
    ((array)->items = arena_alloc(arena, room, sizeof *(array)->items), (array)->capacity = (room))

typedef struct {
    const char *path, *build_id;
    const char *filesystem; /* NULL if unknown */
    bool remote;
} LibraryFile;

typedef ARRAY(const LibraryFile *) LibraryList; /* in load order, without the shim */

typedef struct {
    Arena *arena;
    Map texts, libraries, lists;
    const LibraryList *last_list;
} Pool;

const char *pool_text(Pool *pool, const char *text);
const LibraryList *pool_list(Pool *pool, const Process *process);
