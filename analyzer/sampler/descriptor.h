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

/* `file_cause` is the cause if it is a file or a directory; anything else has its own. */
void describe_descriptor(const Watch *watch, Watched *process, int descriptor, Cause file_cause,
                         Description *description);
/* For the path that is already in description->path. */
void describe_path(Watched *process, Description *description);
/* The file that a thread that runs in the kernel may be reading. False if there is none. */
bool describe_open_file(Watched *process, Description *description);
