/* A whole recording: its processes, the one that a report is about, and the wait for it. The arena
 * owns everything. */
#pragma once

#include "base/map.h"
#include "model/wait/wait.h"

enum {
    RUN_MOST_OPEN = 200 /* of more processes, only the longest-lived are kept in memory */
};

/* Pids that the runs of many ranks have in common, such as a launcher's with its samples. Each is
 * decoded once. The arena owns them. */
typedef struct {
    Arena *arena;
    Map by_file;
} SharedPids;

void shared_pids_add(SharedPids *kept, size_t first_file);

typedef struct {
    const char *path;
    Arena *arena;
    /* The open processes: the subject first, then in the order that they started. Of a parallel
     * job, only the rank that sets its pace and the median one. The tree has them all. */
    Processes processes;
    Process *subject;
    ProcessTree tree;
    Window window;
    const Wait *wait;
    int64_t launch_pid; /* of several runs, take the one whose launcher started this pid */
    Strings notes;      /* on files that could not be read, and the like */
    const Source *source;
    /* Set before run_read(), if wanted. */
    Strings peer_files; /* of other ranks, to which the wait may pass */
    SharedPids *shared;
    bool only_measures; /* see wait_measure() */

    struct Job *job; /* NULL unless it is a parallel job */
} Run;

typedef ARRAY(size_t) FirstFiles; /* in a Source, the first file of each of some pids */

/* Opens a directory, one file or a bundle. Of several jobs it takes the latest. Fails, naming the
 * cause, only if no process can be read. load/load.h has the forms that choose. */
bool run_load(Arena *arena, const char *path, Run *run, Error *error);
/* Reads these pids of run->source, or all if `pids` is NULL, and builds the tree and the wait. The
 * subject is the process with that file, or is chosen if `subject_file` is NULL. */
bool run_read(Arena *arena, const FirstFiles *pids, const char *subject_file, Run *run,
              Error *error);
/* The same for files that are already decoded. It reorders `traces`. */
bool run_from_traces(Arena *arena, Trace **traces, size_t count, Run *run, Error *error);
/* Adds notes that name the first few of these unreadable files. */
void run_note_skipped(Arena *arena, const Strings *problems, Strings *notes);
/* Makes another process the subject, and builds its wait. */
bool run_choose_pid(Run *run, int64_t pid, Error *error);
