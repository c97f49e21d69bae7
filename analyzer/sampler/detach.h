/* A file that the sampler has open or mapped keeps the command from unmounting its file system,
 * and on NFS from removing its directory. Closing it once its process has ended would be too late.
 * So wherever the command could notice, the sampler copies the tables that it needs at once, and
 * lets go of the file. */
#pragma once

#include <sys/types.h>

#include "elf/image.h"

/* Closes the descriptor of an image that process `pid` has mapped. Afterwards the image has at
 * least its symbols and call frame information, at the same addresses. False if memory ran out. */
bool detach_image(Image *image, pid_t pid);
