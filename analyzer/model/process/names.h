/* Words for the numbers in a recording. */
#pragma once

#include "base/arena.h"
#include "format.h"

#include <stdbool.h>

/* "nfs", "lustre", the number itself if it has no name, or NULL for 0. */
const char *filesystem_name(Arena *arena, uint32_t magic);
bool filesystem_is_remote(uint32_t magic);
/* "RPATH", "LD_LIBRARY_PATH", ..., or NULL */
const char *search_rule_name(SearchRule rule);
const char *mode_name(Mode mode);
const char *api_name(Api api);
