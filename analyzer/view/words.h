/* Phrases that several views share. Results live in the arena. */
#pragma once

#include "model/process.h"

/* "constructors in libfoo.so" */
const char *words_activity(Arena *arena, Phase phase, const Library *library);
/* The library to name beside a phase in a table, or "". */
const char *words_culprit(Phase phase, const Library *library);
/* "the end of the first copy (cudaMemcpy)" */
const char *words_ending(Arena *arena, const Process *process);
/* "cudaFree"; NULL if it was a call to a static runtime that has no symbols */
const char *words_first_call(const Process *process);
/* "0.80 s wall, 0.12 s user, 0.60 s system", or NULL if the launcher did not see it end */
const char *words_whole_run(Arena *arena, const Process *process);
const char *words_command(Arena *arena, const Process *process);
/* A duration, with "~" before it if it is an estimate. */
const char *words_duration(Arena *arena, int64_t ns, bool estimated);
