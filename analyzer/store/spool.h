/* A directory on node-local storage, where a recording is made before it goes to shared storage. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"

/* Set the first two, and zero the rest. Free the arena afterwards. */
typedef struct {
    const char *path, *recording;
    Arena arena;
    Map copies; /* by the path in the spool */
    int last_suffix;
} Spool;

/* Makes a new directory within `parent`, and returns its absolute path, or NULL. */
const char *spool_make(Arena *arena, const char *parent, Error *error);
/* Adds to the recording what its files have gained since the last call. */
bool spool_copy(Spool *spool, Error *error);
/* Removes files that have been copied. A later file of the same name counts as a new one. */
void spool_remove(Spool *spool, const Strings *files);
/* spool_copy(), and then removes the spool. What could not be moved stays. */
bool spool_move(Spool *spool, Error *error);
/* Moves a spool of which nothing has been copied. */
bool spool_empty(const char *path, const char *recording, Error *error);
