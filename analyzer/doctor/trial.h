/* One run of the probe under the launcher, read back as any recording is. The arena owns the
 * results; the files lie in a temporary directory until workshop_close(). */
#pragma once

#include "doctor/probe/probe.h"
#include "model/tree/tree.h"

enum {
    TRIAL_LIMIT_SECONDS = 30
};

typedef struct {
    const char *directory, *probe;
    int trial_count;
} Workshop;

typedef enum {
    TRIAL_NAP,
    TRIAL_SAMPLED_NAP,
    TRIAL_CUDA
} TrialKind;

typedef struct {
    ProbeAnswer answer;
    const Process *process;
    const Library *probe;
    ProcessTree tree;
} Trial;

bool workshop_open(Arena *arena, Workshop *workshop, Error *error);
void workshop_close(Workshop *workshop);

/* Fails, naming the cause, unless the probe ran undisturbed and left a whole recording. A `mode` of
 * 0 is the one that `firstcall run` would take. */
bool trial_run(Arena *arena, Workshop *workshop, Mode mode, TrialKind kind, Trial *trial,
               Error *error);
