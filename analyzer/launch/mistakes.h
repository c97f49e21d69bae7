/* Mistakes in the FIRSTCALL_ variables, which the shim cannot always report itself. */
#pragma once

#include "base/array.h"

/* Returns a sentence for each mistake, and removes those variables from the environment. */
Strings mistakes_take(Arena *arena, Strings *environment);
