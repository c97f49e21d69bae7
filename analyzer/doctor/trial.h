/* One run of the probe under the launcher, read back as any recording is. The arena owns the
 * results; the files lie in a temporary directory until probe_files_close(). */
#pragma once

#include "doctor/probe/probe.h"
#include "model/tree/tree.h"

enum {
    TRIAL_LIMIT_SECONDS = 30
};

typedef struct {
    const char *directory, *probe;
    int trial_count;
} ProbeFiles;

typedef enum {
    TRIAL_SLEEP,
    TRIAL_SAMPLED_SLEEP,
    TRIAL_CUDA
} TrialKind;

typedef struct {
    ProbeAnswer answer;
    const Process *process;
    const Library *probe;
    ProcessTree tree;
} Trial;

bool probe_files_open(Arena *arena, ProbeFiles *probe_files, Error *error);
void probe_files_close(ProbeFiles *probe_files);

/* Fails, naming the cause, unless the probe ran undisturbed and left a whole recording. A `mode` of
 * 0 is the one that `firstcall run` would take. */
bool trial_run(Arena *arena, ProbeFiles *probe_files, Mode mode, TrialKind kind, Trial *trial,
               Error *error);
