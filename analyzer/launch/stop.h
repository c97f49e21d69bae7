/* Ends a command and all that it has started: SIGTERM first, and SIGKILL after a grace. The caller
 * must be a subreaper whose only children are the command's, so that nothing escapes and nothing
 * else is hit.
 *
 * A filter such as the gzip of `app | gzip` is left to read its pipe to the end, since a signal
 * would lose what it holds. */
#pragma once

#include <sys/types.h>

#include "base/figure.h"

typedef struct {
    pid_t spared;     /* a child that is no part of the command, or 0 */
    int64_t began_ns; /* 0 until stop_begin() */
    int64_t busy_ns;  /* when anything but filters was last seen running */
    bool filters_were_told;
} Stop;

void stop_begin(Stop *stop);
/* Sends the signals that have become due. False once nothing is left running. */
bool stop_continue(Stop *stop);
