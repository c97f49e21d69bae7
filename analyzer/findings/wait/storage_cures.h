/* The cures for slow-storage, which depend on the file system and on what was asked of it. */
#pragma once

#include "findings/review.h"
#include "model/wait/storage.h"

typedef struct {
    const char *path;
    const Library *library; /* or NULL */
    int64_t ns, paging_ns;
} FileWait;

/* A finding's cost, taken apart. It lives in the review's scratch. */
typedef struct {
    const FileSystem *system;
    int64_t by_kind[STALL_KIND_COUNT];
    ARRAY(FileWait *) files; /* libraries and data, the slowest first */
} StorageWait;

void storage_cure(Review *review, Finding *finding, const StorageWait *sum);
