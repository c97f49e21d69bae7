/* Tells from a recording that is still being written whether start-up is over.
 *
 * GPU work settles it, once no more set-up work can follow closely. Without any, nothing shows that
 * none is coming, so a command's first run waits until the recording has gone quiet, and its later
 * runs stop as soon as they have come as far. */
#pragma once

#include "load/run.h"

/* How far a command's first run came. */
typedef struct {
    const char *exe; /* NULL before that run */
    Ending ending;
    size_t processes; /* of that program, that came as far */
    int64_t startup_ns;
} Goal;

typedef struct {
    Goal goal;
    int64_t patience_ns; /* UNKNOWN to go by what the program is doing */
    int64_t start_ns, progress_ns;
    size_t progress;
} Watch;

Goal watch_learn_goal(Arena *arena, const Run *run);
bool watch_is_over(Watch *watch, const Source *source);
