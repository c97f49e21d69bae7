/* Writes run.sh with an image's settings in it. */
#pragma once

#include "image/image.h"

extern const unsigned char script_template[];

/* Of the software, as the script's two checks work them out. */
typedef struct {
    const char *whole, *quick;
} Fingerprints;

/* `directory` is absolute, and `path` lies in it. */
bool script_write(Arena *arena, const char *directory, const char *path, SoftwareImage *image,
                  Fingerprints fingerprints, Error *error);
