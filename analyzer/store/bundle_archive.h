/* Reads the archives that a bundle may come back in: tar, zip and 7z, and the usual compressions.
 * The arena owns the members. */
#pragma once

#include "base/array.h"
#include "base/file.h"

typedef struct {
    const char *name; /* first, for folder_order() */
    Bytes bytes;
} Member;

typedef ARRAY(Member) Members;

typedef struct {
    const char *path; /* for messages */
    int descriptor;   /* or -1, if it is in `bytes` */
    Bytes bytes;
} Packed;

/* Puts the members that have a bundle's names in `members`, and nested archives in `archives`. The
 * sizes that the headers state are checked before anything is inflated. */
bool bundle_unpack(Arena *arena, Packed packed, Members *members, Members *archives, Error *error);
