/* Reads the device code and the CUDA runtime that nvcc puts in an ELF file. The arena owns the
 * results. */
#pragma once

#include "elf/facts.h"
#include "elf/image.h"

DeviceCode cuda_read_device_code(Arena *arena, const Image *image);
/* Needs the facts' soname, needed libraries and device code. */
CudaRuntime cuda_find_runtime(const Image *image, const ElfFacts *facts);
/* Whether the file holds a static runtime from before CUDA 11.7. */
bool cuda_holds_old_runtime(const Image *image);
