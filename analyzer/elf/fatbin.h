/* Reads the headers of CUDA fat binaries. Nothing is decompressed. The arena owns the result, which
 * does not point into the input. */
#pragma once

#include "base/file.h"
#include "elf/target.h"

/* `section` is fat binaries end to end, as in .nv_fatbin. Reading stops at damage: what came before
 * is kept, and `problem` says what is wrong. */
DeviceCode fatbin_read(Arena *arena, Bytes section);
