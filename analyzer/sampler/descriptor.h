/* What lies behind a process's descriptors and paths. None of it opens the file or asks its server,
 * which could hang, or break a lease. */
#pragma once

#include <limits.h>

#include "sampler/watch.h"

/* A target, with room for its texts. */
typedef struct {
    SampledTarget target;
    char path[PATH_MAX];
} Description;

/* `file_cause` is the cause for a file or a directory. A pipe, socket or device has a cause of its
 * own. */
void describe_descriptor(const Watch *watch, WatchedProcess *process, int descriptor,
                         Cause file_cause, Description *description);
/* For the path that is already in description->path. */
void describe_path(WatchedProcess *process, Description *description);
/* Guesses which open file a thread is reading while it runs in the kernel. False if there is
 * none. */
bool describe_open_file(WatchedProcess *process, Description *description);
