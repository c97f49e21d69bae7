/* The launcher's half of shim/record/courier.h. The arena owns everything. */
#pragma once

#include <courier.h> /* the shim's */

#include "base/array.h"
#include "base/error.h"

typedef struct {
    const char *spool, *recording; /* both absolute; NULL if there is no courier */
} Courier;

/* Starts a courier, unless the directory is on the node's own disk, or cannot be written. It never
 * waits long for the directory's file system. */
Courier courier_begin(Arena *arena, const char *directory);
/* Has the rest copied. Fails if the recording's file system refuses it, or does not answer; in the
 * second case the courier goes on trying. */
bool courier_end(Arena *arena, const Courier *courier, Error *error);

void courier_offer(Arena *arena, const Courier *courier, Strings *environment);
/* The courier that an environment names for its FIRSTCALL_OUT, whether or not it runs here. */
Courier courier_named(Arena *arena, const Strings *environment);
/* The same if its spool is here; else none. */
Courier courier_found(Arena *arena, const Strings *environment);
