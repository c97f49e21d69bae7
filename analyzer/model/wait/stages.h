/* Divides a whole run into a few stages, in order of time, so that a wrong end of the start hides
 * nothing. They touch, and none lies across the end of the wait. The arena owns them. */
#pragma once

#include "model/tally.h"
#include "model/wait/steady.h"

typedef enum {
    STAGE_SCRIPTS, /* other programs, before or after the subject */
    STAGE_LOADING, /* until main */
    STAGE_PROGRAM,
    STAGE_STEADY,
    STAGE_EXIT
} StageKind;

typedef struct {
    int64_t start_ns, end_ns;
    StageKind kind;
    bool in_wait;
    const SampledStack *function; /* the function that the stage lies in, if samples show one */
    const SampledStack *script;   /* the innermost line of the user's script around it, or NULL */
    Tally tally;
} Stage;

typedef ARRAY(Stage) Stages;

/* `steady` has a sign only if the wait ends where that work begins. */
Stages stages_find(Arena *arena, const RunCourse *course, const Steady *steady,
                   int64_t wait_end_ns);
