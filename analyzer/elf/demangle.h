/* C++ names as people wrote them. The arena owns the result. */
#pragma once

#include "base/arena.h"

/* The name itself if it is not mangled, or is too long to be worth it. */
const char *demangle(Arena *arena, const char *name);
/* Without return type, template arguments and parameters: "at::native::fill<...>". */
const char *demangle_briefly(Arena *arena, const char *name);
