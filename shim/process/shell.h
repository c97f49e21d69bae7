/* The line of a job script at which a bash starts a child, or execs. Other shells keep no such
 * record where it can be read. These need the recorder's lock. */
#pragma once

#include "record/library.h"

/* Looks for bash's variables in a library that is ready. */
void shell_find(const Library *library);
/* `child` is the fork's number, as in RECORD_CHILD, or 0 for the process's own exec. */
void shell_write_place(uint64_t child);
