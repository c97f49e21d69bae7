/* Starts the program again in preload mode, where an auditor would break or distort it. */
#pragma once

#include "record/thread.h"

/* Only before any of the program's code has run. `thread` may be NULL. `reason` is a setting made
 * with RESTART_BECAUSE. Returns only if the exec fails. */
void restart_without_auditor(Thread *thread, const char *reason);

#define RESTART_BECAUSE(words) "FIRSTCALL_PRELOAD_REASON=" words
