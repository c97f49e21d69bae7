/* Keeps a courier's spool small, since /tmp is the program's too, and may be its memory. The files
 * of processes that have ended leave the spool once they are delivered. If they cannot be
 * delivered, they pile up to a limit, past which the shim records no further process. */
#pragma once

#include <stdio.h>

#include "base/array.h"

/* The files that should leave once they are copied. A small spool keeps all, and so stays a whole
 * recording. */
Strings spool_limit_surplus(Arena *arena, const char *spool);
/* Starts a thread that applies the limit, since the caller may hang in a file server. */
void spool_limit_start(const char *spool);
/* If the spool was ever full, says so in a launcher's file. Either may be NULL. */
void spool_limit_report(Arena *arena, const char *spool, FILE *launcher_file);
