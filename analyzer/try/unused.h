/* Chooses the unused libraries that get a stand-in. Every program that the command starts inherits
 * the stand-ins, so there are as few as will do. The arena owns the results. */
#pragma once

#include "load/run.h"

/* The libraries among `paths` that account for nearly all the time that the subject spent on them.
 */
Strings unused_worth_replacing(Arena *arena, const Process *process, const Strings *paths);
/* Why stand-ins for these would harm another of the run's programs, or NULL. */
const char *unused_elsewhere(Arena *arena, const Run *run, const Strings *paths);
/* The name by which other libraries ask for the library at `path`. */
const char *unused_needed_name(const Process *process, const char *path);
/* The process's library of that path, or NULL. */
const Library *library_at(const Process *process, const char *path);
