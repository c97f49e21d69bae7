/* Takes files out of the page cache, and brings them in, with no privilege. Neither changes a file,
 * and a file that cannot be opened is passed over. */
#pragma once

#include "model/process/process.h"

/* The program and its libraries, less those that any node has in memory: libc, ld.so and the
 * driver. The arena owns the paths. */
Strings page_cache_own_files(Arena *arena, const Process *process);
/* Pages that another process has mapped stay, and so do files on tmpfs. */
void page_cache_evict(const Strings *paths);
void page_cache_fill(const Strings *paths);
