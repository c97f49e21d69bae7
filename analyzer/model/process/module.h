/* What a span that loads device code (ROLE_MODULE) says about that code. */
#pragma once

#include "elf/target.h"
#include "model/process/process.h"

/* The library that holds the image, or else the one that made it in memory and loaded it. */
const Library *module_owner(const Process *process, const Span *span);
FatbinGroup module_targets(Arena *arena, const Span *span);
/* The compute capability of the GPU in use (90), or 0. */
int process_capability(const Process *process);
/* The variable that makes the driver pass over cubins, or NULL. */
const char *process_forces_jit(const Process *process);
/* Whether the driver had to take its PTX: compiling it, or finding it in the JIT cache. */
bool module_needs_jit(const Process *process, const Span *span);
/* Whether all registered device code is loaded with the context, used or not. */
bool process_loads_eagerly(const Process *process);
/* Whether its driver, or its runtime, shared or static, is older than CUDA 11.7. */
bool process_cannot_load_lazily(const Process *process);
/* Whether each module that reaches the driver is loaded at once, though its kernels are not. */
bool process_loads_data_eagerly(const Process *process);
/* The calls with which a runtime before CUDA 12 asked for all its kernels, used or not; or NULL. */
const Call *process_resolves_all_kernels(const Process *process);
/* "eager" or "lazy", as it is in effect: an old runtime is eager on a lazy driver. NULL if unknown.
 */
const char *process_loading_mode(const Process *process);
