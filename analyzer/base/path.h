/* Absolute paths as text: nothing here asks a file system. Results live in the arena. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* Whether `path` is `directory`, or lies below it. Both must be tidy. */
bool path_is_within(const char *path, const char *directory);
/* Without "." and "..", or doubled or trailing slashes. */
const char *path_tidy(Arena *arena, const char *path);
/* The parent of a tidy path. That of "/" is "/". */
const char *path_parent(Arena *arena, const char *path);
const char *path_join(Arena *arena, const char *directory, const char *name);
