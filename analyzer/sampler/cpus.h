/* What a thread that waits for a CPU is allowed to run on. */
#pragma once

#include "sampler/log.h"
#include "sampler/watch.h"

void cpus_note(Log *log, const Watch *watch, const Watched *process, const Thread *thread,
               int64_t now_ns);
