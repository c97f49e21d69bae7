/* Mounted file systems, and which of them many nodes share. The arena owns the texts. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

typedef struct {
    const char *point, *type; /* "/home", "nfs4" */
} Mount;

typedef ARRAY(Mount) Mounts;

/* This machine's mounts, in the order in which they were mounted. */
Mounts mounts_read(Arena *arena);
/* The mount that holds an absolute path, by the path's text alone; or NULL. */
const Mount *mounts_find(const Mounts *mounts, const char *path);
/* Whether the type is a network file system. FUSE counts, unless it is known to serve an image or a
 * local folder. */
bool mount_type_is_shared(const char *type);
/* A compressed, read-only image: squashfs and its like, in the kernel or through FUSE. */
bool mount_type_is_image(const char *type);
