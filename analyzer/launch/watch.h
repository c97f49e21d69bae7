/* Tells from a recording that is still being written whether --stop-after-startup may end the
 * command.
 *
 * Nobody can know during a run that the present loop is the last, and silence may be a script's
 * earlier step. So it takes kernel launches that have gone on for a while, or the end that --until
 * names. Silence counts only if --patience was given. */
#pragma once

#include "load/run.h"

typedef struct {
    int64_t patience_ns; /* or UNKNOWN */
    int64_t progress_ns; /* when the recording last showed anything new */
    size_t progress;
} Watch;

bool watch_is_over(Watch *watch, const Source *source);
