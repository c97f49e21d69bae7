/* Command lines with their values hidden, by the allow-list in shim/record/allowed.h. The arena
 * owns the results. */
#pragma once

#include "allowed.h"
#include "base/array.h"

/* Whether the word, or its end, was left out. */
bool argument_is_hidden(const char *word);
/* Whether `recorded` is `typed`, or `typed` with its value hidden. */
bool argument_matches(const char *recorded, const char *typed);
/* The word's first `allowed` bytes, and a mark if there were more. */
const char *argument_cut(Arena *arena, const char *word, size_t allowed);
/* The value of TYPED_VARIABLE for a command. */
const char *arguments_fingerprint(Arena *arena, const Strings *command);

/* Begins a scan of a program's arguments. Its files may be on another machine, so a script is
 * recognised by its name alone. */
ArgumentScan arguments_begin(const char *program);
/* A copy of a typed command with its values hidden. The command may begin with NAME=VALUE
 * settings. */
Strings arguments_hide(Arena *arena, const Strings *command);
