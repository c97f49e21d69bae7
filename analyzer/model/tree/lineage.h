/* Turns the files of one pid into the programs that it ran, one after another. The arena owns
 * everything. */
#pragma once

#include "model/process/process.h"
#include "store/source.h"

typedef ARRAY(Process *) Processes;

/* Reorders `traces`, which may be of several pids. A launcher's file gives a Process only if the
 * program left none. */
Processes lineage_build(Arena *arena, const Source *source, Trace **traces, size_t count);
/* The same for the pid whose files begin at `first_file`. Adds a line to `problems` for each file
 * that cannot be read. */
Processes lineage_read(Arena *arena, const Source *source, size_t first_file, Strings *problems);
/* The same without Process.startup, which takes a quarter of the time. */
Processes lineage_skim(Arena *arena, const Source *source, size_t first_file, Strings *problems);
/* Reads the same pid, and returns only the process of `file`, which must be the source's own
 * pointer to that name. NULL if the file cannot be read. */
Process *lineage_read_one(Arena *arena, const Source *source, size_t first_file, const char *file);
/* Whether `before` handed its pid on to `after` by exec. */
bool lineage_follows(const Process *before, const Process *after);
