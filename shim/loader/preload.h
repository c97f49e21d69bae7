/* Preload mode: how the shim gets in before any constructor, at start-up and inside dlopen, when no
 * auditor tells it what ld.so is doing. */
#pragma once

#include "loader/image.h"

/* Follows a library that dlopen has returned, if the shim missed its loading. */
void preload_adopt_late(struct link_map *map);
/* Tells another copy of the shim in this process that this one does the recording. */
void preload_stand_down(const Image *other);
