/* Runs the other programs that make an image. */
#pragma once

#include "base/array.h"
#include "base/error.h"

/* The program's path along PATH, or NULL. */
const char *tool_find(Arena *arena, const char *name);
/* `words` ends with NULL. Returns the first line that the program printed, or NULL if it failed. */
const char *tool_run(Arena *arena, const char *const *words, Error *error);
