/* A whole recording: its processes, and the one that a report is about. The arena owns everything.
 */
#pragma once

#include "model/process.h"

typedef struct {
    const char *path;
    ARRAY(Process *) processes; /* the subject first, then in the order that they started */
    Process *subject;
    int64_t
        latest_start_ns; /* real time; processes before it are of earlier runs in the directory */
    Strings notes;       /* on files that could not be read, and the like */
} Run;

/* Fails, naming the cause, only if no process can be read. */
bool run_load(Arena *arena, const char *path, Run *run, Error *error);
/* The same for files that are already decoded. It reorders `traces`. */
bool run_from_traces(Arena *arena, Trace **traces, size_t count, Run *run, Error *error);
/* Makes another process the subject. */
bool run_choose_pid(Run *run, int64_t pid, Error *error);
