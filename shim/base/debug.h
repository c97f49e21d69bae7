/* FIRSTCALL_DEBUG: a log of the shim's decisions, for a bug report. A value with a slash names a
 * file to append to, and any other but 0 means stderr. */
#pragma once

#include <stdbool.h>

/* Reads the variable. Not in a privileged program. Returns whether the log is on. */
bool debug_start(void);
/* Logs the parts, up to a NULL, as one line. */
__attribute__((sentinel)) void debug_log(const char *part, ...);
