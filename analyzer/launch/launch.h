/* Runs a command under the shim, and leaves a recording of it. */
#pragma once

#include "launch/courier.h"
#include "model/wait/window.h"
#include "recording/environment.h"

typedef struct {
    Strings arguments;
    Strings environment;
    const char *directory;
    Courier courier;    /* which serves that directory, if any does */
    Mode mode;          /* 0 for audit where it is safe, and preload elsewhere */
    const int *streams; /* descriptors for its stdin, stdout and stderr; NULL for the launcher's */
    int64_t limit_ns;   /* it is killed after this long; 0 for never */
    /* Called, unless NULL, once the launcher has finished reading the program's files. */
    void (*before_start)(const void *context);
    const void *context;
    bool samples;
    Window window; /* noted in the recording; the monitor watches for its end if need be */
    bool stop_after_startup;
    int64_t expected_ns; /* when stopping: how long an earlier run took to start, or 0 */
    int64_t patience_ns; /* when stopping: --patience, or 0 */
} Launch;

typedef struct {
    int status;    /* if the program could not be started: what a shell would give */
    bool recorded; /* false if the directory was unusable; stderr has the reason */
    int64_t pid;
    Outcome outcome;
    bool stopped;     /* by stop_after_startup */
    bool lost_output; /* the relay lost some; stderr has the reason */
} Launched;

/* Whether the launcher must know all of the command's processes. It then adopts their orphans, and
 * takes every child that it has for the command's. */
static inline bool launch_adopts_orphans(const Launch *launch)
{
    return launch->stop_after_startup || launch->window.until == UNTIL_PORT;
}

/* Fails only if the program did not run. */
bool launch_run(Arena *arena, const Launch *launch, Launched *launched, Error *error);
/* Reads the value of --mode; NULL gives 0. */
bool launch_parse_mode(const char *text, Mode *mode, Error *error);
