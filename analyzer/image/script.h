/* Writes run.sh with an image's settings in it. */
#pragma once

#include "image/image.h"

extern const unsigned char script_template[];

/* `directory` is absolute, and `path` lies in it. The fingerprint is of the software, as the
 * script works it out. */
bool script_write(Arena *arena, const char *directory, const char *path, SoftwareImage *image,
                  const char *fingerprint, Error *error);
