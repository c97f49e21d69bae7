/* Records the CPUs and the CPU quota of a thread that waits for a CPU. */
#pragma once

#include "sampler/log.h"
#include "sampler/watch.h"

void cpus_note(Log *log, const Watch *watch, const WatchedProcess *process, const Thread *thread,
               int64_t now_ns);
