/* Tools that start programs where the shim would not arrive by itself: mpirun on other hosts, and
 * the runtimes of containers. Each is prepared just before it starts, whether it was typed or a
 * script runs it. The arena owns everything. */
#pragma once

#include <stdbool.h>

#include "launch/invocation.h"

/* The tools' names, as the comma-separated list that the shim checks each exec against. */
const char *tools_names(Arena *arena);
/* Changes the arguments and the environment, if the program is one of those tools. */
void tools_prepare(Arena *arena, Invocation *program);
/* Whether the text stays the same through any shell, even if it is parsed more than once. */
bool tools_needs_no_quotes(const char *text);
