/* What a blocked thread is waiting for. */
#pragma once

#include "sampler/descriptor.h"

/* Describes the call from the text of /proc/PID/task/TID/syscall, and sets the snapshot's SP and
 * PC. Text that the description has no room for goes in `scratch`. */
void call_describe(Arena *scratch, const Watch *watch, WatchedProcess *process, Memory *memory,
                   const char *text, Description *description, Snapshot *snapshot);
/* The fallback where that file cannot be read: the cause by the kernel function (wchan) that the
 * thread sleeps in. */
Cause call_cause_of_channel(const char *channel);
/* Describes a page fault at the address. False unless a file is mapped there. */
bool call_describe_fault(WatchedProcess *process, uint64_t address, Description *description);
