/* What a span that loads device code (ROLE_MODULE) says about that code. */
#pragma once

#include "elf/target.h"
#include "model/process.h"

enum {
    FIRST_LAZY_RUNTIME = 11070 /* CUDA 11.7 */
};

/* The library that holds the image, or else the one that made it in memory and loaded it. */
const Library *module_owner(const Process *process, const Span *span);
FatbinGroup module_targets(Arena *arena, const Span *span);
/* The compute capability of the GPU in use (90), or 0. */
int process_capability(const Process *process);
/* Whether the driver had to take its PTX: compiling it, or finding it in the JIT cache. */
bool module_needs_jit(const Process *process, const Span *span);
/* Whether all registered device code is loaded with the context, used or not. */
bool process_loads_eagerly(const Process *process);
/* "eager" or "lazy", as it is in effect: an old runtime is eager on a lazy driver. NULL if unknown.
 */
const char *process_loading_mode(const Process *process);
