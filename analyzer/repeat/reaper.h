/* One run of a command, under a reaper: a process of firstcall's that adopts whatever the command
 * leaves orphaned, so that it can end the whole tree and nothing else. It does that at the
 * deadline, on an interrupt, and if firstcall itself is killed. */
#pragma once

#include "launch/launch.h"
#include "repeat/session.h"

typedef enum {
    RAN_TO_ITS_END,
    RAN_TO_DEADLINE,
    RAN_TO_INTERRUPT
} RanTo;

typedef struct {
    RanTo until;
    bool stopped; /* by its launcher, after start-up */
    int wait_status;
    int64_t wall_ns, user_ns, system_ns;
    int64_t blocks_read;
} Reaped;

/* The command reads nothing, and writes to the file `log`. Fails only if it did not run. */
bool reaper_run(const Session *session, const Launch *launch, const char *log, Reaped *reaped,
                Error *error);
