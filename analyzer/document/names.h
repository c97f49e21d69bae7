/* Names as a person would say them. Compilers, linkers and wheel builders add parts to a name that
 * tell a reader nothing. Results live in the arena. */
#pragma once

#include "base/arena.h"

/* The text with each name in it made plain: no template stub, clone suffix, hash, mangling or
 * offset into a file. A path is left as it is, since it may be copied. */
const char *names_plain(Arena *arena, const char *text);
