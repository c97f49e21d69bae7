/* Kernel launches over time, from which the analyzer tells where steady work begins.
 *
 * The launches are written as bursts: a start, an end and a count. A burst lasts about 25 ms, or a
 * sixty-fourth of the process's age, so a day's run writes under a thousand. It is driven by the
 * calls that are timed anyway, and adds nothing to the others. */
#pragma once

#include "record/thread.h"

/* After a timed driver call that launched, or that waited for earlier launches. */
void launches_note(int64_t start_ns, int64_t end_ns, bool is_launch);

/* These need the recorder's lock. */
void launches_write(void);
void launches_forget(void);
