/* One run of a command, under a reaper: a process of firstcall's that adopts whatever the command
 * leaves orphaned, so that it can end the whole tree and nothing else. It does that at the
 * deadline, on an interrupt, and if firstcall itself is killed. What a run leaves behind when it
 * ends by itself goes on, as it would alone. */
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
    char leftover[16];     /* the name of a process that it left running, or "" */
    bool leftover_is_busy; /* it did not come to rest */
} Reaped;

/* The command reads nothing, and writes to the file `log`. Fails only if it did not run. */
bool reaper_run(const Session *session, const Launch *launch, const char *log, Reaped *reaped,
                Error *error);
