/* Takes out of a recording's file what may be a secret: the values of arguments, the pattern of
 * --until, the titles of processes and the strings of failed execs. */
#pragma once

#include "base/file.h"

/* The result lives in the arena. `until` is an --until that may stay, or NULL. Sets `*changed`, if
 * that is not NULL, when there was something to hide. */
Bytes discreet_copy(Arena *arena, Bytes file, const char *until, bool *changed);
