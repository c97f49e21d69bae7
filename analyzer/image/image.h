/* A squashfs image of the installed software that a start loaded from shared storage, with the
 * script that runs a command on it: see run.sh. The arena owns the description. */
#pragma once

#include "image/squash.h"

typedef struct {
    const char *directory;
    Strings with, without; /* folders, as the user typed them */
} ImageRequest;

typedef struct {
    Trees trees;
    Contents contents;  /* with no trees, nothing was written */
    const char *script; /* DIRECTORY/run */
    ImageLayout layout;
    int64_t start_paths; /* about how many the recorded start looked up in the trees */
    bool is_pinned;      /* the script names its own directory, which therefore may not move */
    /* What this machine has. A compute node may differ. */
    bool has_squashfuse, has_fuse, has_namespaces, has_apptainer;
} SoftwareImage;

/* Replaces an earlier image in the directory only once the new one is whole. */
bool image_make(Arena *arena, const Source *source, const ImageRequest *request,
                SoftwareImage *image, Error *error);
/* Whether even a job on one node, which also does the check, is likely to gain. */
bool image_is_worth_it(const SoftwareImage *image);
