/* The launcher's own file in a recording: when the program was started, and how it ended. It is all
 * that there is of a fully static program. Failing to write it is not fatal, so nothing is
 * reported. */
#pragma once

#include "recording/trace.h"

typedef struct {
    int64_t pid, exec_ns, real_time_ns;
    Pairs facts;
    const Strings *arguments, *environment;
    const char *warning; /* why the shim will not run, or NULL */
} LauncherStart;

/* Returns the file for launcher_file_finish(), or NULL. */
FILE *launcher_file_begin(Arena *arena, const char *directory, const LauncherStart *start);
/* Appends a fact. Any thread may call this. */
void launcher_file_fact(FILE *file, const char *name, const char *value);
void launcher_file_finish(FILE *file, const Outcome *outcome);
