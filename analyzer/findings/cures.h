/* The cures that a recorded run and `firstcall inspect` both give. Each fills in a finding's actor,
 * advice and command, in the arena. */
#pragma once

#include "elf/target.h"
#include "findings/finding.h"

/* Whether a file name is that of one of NVIDIA's own libraries, which nobody else can rebuild. */
bool cure_is_nvidia_library(const char *name);

/* `shorter` is an LD_LIBRARY_PATH that loads the same files, or NULL if there is none. */
void cure_library_path(Arena *arena, Finding *finding, const char *shorter, int64_t probes_saved);
/* The same for the RUNPATH or RPATH of `file`. */
void cure_own_path(Arena *arena, Finding *finding, const char *file, bool is_runpath,
                   const char *shorter);
/* Of `count` relocations that bind a symbol, `function_count` are there because of -z now. */
void cure_relocation(Finding *finding, int64_t count, int64_t function_count);
void cure_bind_now(Arena *arena, Finding *finding);
void cure_unused_library(Arena *arena, Finding *finding, const char *linked_by);
/* The variables to change depend on whether kernels, data or both are loaded eagerly. */
void cure_eager_loading(Arena *arena, Finding *finding, bool of_kernels, bool of_data);
void cure_old_runtime(Finding *finding);
/* `runtime` begins with the version of CUDA that the code was built with, or is NULL. */
void cure_compile_for(Arena *arena, Finding *finding, const char *what, Target gpu,
                      const char *runtime);
void cure_missing_cubin(Arena *arena, Finding *finding, const char *name, Target gpu,
                        const char *runtime);
void cure_jit_cache_off(Arena *arena, Finding *finding);
