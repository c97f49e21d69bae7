/* Phrases that several views share. Results live in the arena. */
#pragma once

#include "model/wait/wait.h"

/* "libfoo.so", "torch", "solve in libfoo.so"; "" for no owner */
const char *words_owner(Arena *arena, const Owner *owner);
/* "R code", if the file is an interpreter, whose own functions say nothing of the script that it
 * runs; else NULL. The path may be NULL. */
const char *words_interpreted(const char *path);
/* "importing torch", "waiting for ptxas": it fits after "went to" */
const char *words_share(Arena *arena, Phase phase, const Owner *owner);
/* "main", "the beginning of steady work" */
const char *words_wait_end(Arena *arena, const Wait *wait);
/* "the end of the first copy (cudaMemcpy)" */
const char *words_ending(Arena *arena, const Process *process);
/* "cudaFree"; NULL if it was a call to a static runtime that has no symbols */
const char *words_first_call(const Process *process);
/* "0.80 s wall, 0.12 s user, 0.60 s system", or NULL if the launcher did not see it end */
const char *words_whole_run(Arena *arena, const Process *process);
const char *words_command(Arena *arena, const Process *process);
/* A duration, with "~" before it if it is an estimate. */
const char *words_duration(Arena *arena, int64_t ns, bool estimated);
