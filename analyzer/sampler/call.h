/* What a blocked thread is waiting for. */
#pragma once

#include "sampler/descriptor.h"

/* From the text of /proc/PID/task/TID/syscall, which also gives the snapshot its SP and PC. Text
 * that the description has no room for goes in `scratch`. */
void call_describe(Arena *scratch, const Watch *watch, Watched *process, Memory *memory,
                   const char *text, Description *description, Snapshot *snapshot);
/* Where that file is refused: by the kernel function that the thread sleeps in. */
Cause call_cause_of_channel(const char *channel);
/* For a page fault at that address. False unless a file is mapped there. */
bool call_describe_fault(Watched *process, uint64_t address, Description *description);
