/* The compute capabilities of this machine's GPUs, from nvidia-smi, which does not initialise CUDA.
 * The arena owns the list. */
#pragma once

#include "elf/target.h"

/* Empty where there is no GPU, or no answer within ten seconds. */
Targets gpu_find_local(Arena *arena);
