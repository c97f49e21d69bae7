/* The words that an entry may use where there is a fixed choice, so that a misspelt one is a
 * mistake and not an entry that never fits. */
#pragma once

#include "findings/known/table.h"
#include "model/process/program.h"
#include "recording/samples.h"

/* The values of `doing`, for a thread that runs and for one that does not, and those of `kind`. */
#define DOING_COMPUTING "computing"
const char *vocabulary_doing(Cause cause);
const char *vocabulary_kind(ProgramKind kind);

/* Why no value of the property could fit the pattern, or NULL. */
const char *vocabulary_check_pattern(Arena *arena, Property property, const char *pattern);
/* Why a cure may not set this variable, or NULL. */
const char *vocabulary_check_variable(Arena *arena, const char *name);
/* The length of the placeholder that the text begins with, such as {peer}; or 0. */
size_t vocabulary_placeholder(const char *text);
/* Why these words cannot be filled in, or NULL. */
const char *vocabulary_check_words(Arena *arena, const char *words);
