/* Tells from a recording that is still being written whether --stop-after-startup may end the
 * command.
 *
 * During a run there is no telling whether the current loop is the main one, and a quiet spell may
 * be an earlier step of a script. So stopping needs sustained kernel launches, or the end that
 * --until names. A quiet spell counts only if --patience was given. */
#pragma once

#include "load/run.h"

typedef struct {
    int64_t patience_ns; /* or UNKNOWN */
    int64_t progress_ns; /* when the recording last showed anything new */
    size_t progress;
} Watch;

bool watch_is_over(Watch *watch, const Source *source);
