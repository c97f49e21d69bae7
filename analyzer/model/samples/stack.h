/* What a sampled stack says about who is to blame. Each function takes NULL for no stack. Text
 * lives in the arena, or in the samples. */
#pragma once

#include "model/owner.h"
#include "recording/samples.h"

/* The innermost frame that a person could act on: not one of libc, of the interpreter, or of
 * Python's standard library, unless there is no other. NULL if there is none. */
const SampledStack *stack_culprit(const SampledStack *stack);
/* `exe` is the program's path: a nameless function in it is no owner. */
Owner stack_owner(Arena *arena, const SampledStack *stack, const char *exe);
/* The same, with no regard to Python's frames. */
Owner stack_native_owner(Arena *arena, const SampledStack *stack, const char *exe);
/* Whether a frame has a name, and is none of those that stack_culprit() passes over. */
bool stack_is_telling(const SampledStack *frame);
/* Whether the frame is a program's main function, or the top level of a script or module. */
bool stack_is_main(const SampledStack *frame);
/* False if the stack was cut off before its outermost frame. */
bool stack_reaches_root(const SampledStack *stack);
/* The outermost call of MPI, NCCL or torch.distributed in which a rank waits for others, or NULL.
 */
const SampledStack *stack_rank_wait(const SampledStack *stack);
/* That call's name as its manual has it. The stack must have one. */
const char *stack_rank_wait_name(Arena *arena, const SampledStack *stack);
/* Whether it is in an OpenMP runtime itself, where a thread spins until others reach a barrier. */
bool stack_spins_for_thread(const SampledStack *stack);
/* The innermost frame of the user's own Python code, or NULL. */
const SampledStack *stack_script(const SampledStack *stack);
/* The outermost frame whose name begins with one of the prefixes, which end with NULL; or NULL. */
const SampledStack *stack_find(const SampledStack *stack, const char *const *prefixes);
/* The frames that both have, or NULL. */
const SampledStack *stack_common(const SampledStack *a, const SampledStack *b);
/* "fill" (without its Fortran module), "top level of train.py", or the file's name if the function
 * has none. */
const char *stack_frame_name(Arena *arena, const SampledStack *frame);
