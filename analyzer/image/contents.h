/* The files that an image holds, found by walking its trees. The arena owns the lists. */
#pragma once

#include "image/trees.h"

typedef enum {
    REAL_OWN,     /* the user's own */
    REAL_WRITTEN, /* the run wrote to it */
    REAL_CLOSED,  /* unreadable, or another file system */
    REAL_UNUSED   /* much data, or tests: checking it would cost more than holding it saves */
} RealReason;

/* A folder within a tree that the image does not cover. */
typedef struct {
    const char *path;
    RealReason reason;
} RealFolder;

typedef struct {
    Strings trees; /* less any that stays real as a whole */
    ARRAY(RealFolder) real_folders;
    Strings gaps;    /* those of them that lie within a tree: the image has them empty */
    Strings omitted; /* what an image cannot hold: devices, sockets, and unreadable files */
    Strings folders; /* those whose contents are checked before a job */
    Strings first;   /* the files that the start reads, which come first and are read ahead */
    int64_t file_count, bytes, loaded_count, checked_count;
    uint64_t checksum; /* of each path, size and time */
} Contents;

enum {
    CONTENTS_MOST_PATHS = 2000000
};

bool contents_find(Arena *arena, const Used *used, const Trees *trees, Contents *contents,
                   Error *error);
