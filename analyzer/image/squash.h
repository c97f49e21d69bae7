/* Has mksquashfs write an image, in which each file has the path that it has on this machine. */
#pragma once

#include "image/contents.h"

/* The files that the start reads come first, and the tables of names last. */
typedef struct {
    int64_t first_bytes, tables_at, bytes;
} ImageLayout;

/* Fails, with what to ask for, unless a mksquashfs is here that can do it. */
bool squash_check(Arena *arena, Error *error);
/* `scratch_path` is written too, and left for the caller to remove. */
bool squash_make(Arena *arena, const Contents *contents, const char *scratch_path, const char *path,
                 ImageLayout *layout, Error *error);
