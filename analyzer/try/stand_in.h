/* An empty shared library for this CPU, made without a compiler. Preloaded, it answers to its
 * soname, so that ld.so never looks for the real one, whatever RPATH says. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

bool stand_in_write(Arena *arena, const char *path, const char *soname, Error *error);
