/* The file systems that the process loads code from. Needs the recorder's lock. */
#pragma once

#include "base/system.h"

/* statfs's f_type for a file on that device. The first time, the recording is also told where the
 * file system is mounted, unless it is a plain local one. */
uint32_t filesystem_note(const char *path, uint64_t device);
