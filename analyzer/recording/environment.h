/* A program's environment as a list of "NAME=value". The arena owns the list. */
#pragma once

#include "base/array.h"
#include "format.h"

/* A random id that every process of one run has. */
#define RUN_VARIABLE "FIRSTCALL_RUN"
/* What the launcher appends to GLIBC_TUNABLES in audit mode, before a number. */
#define STATIC_TLS_TUNABLE "glibc.rtld.optional_static_tls="

Strings environment_copy(Arena *arena);
const char *environment_get(const Strings *environment, const char *name);
/* A NULL value removes the variable. */
void environment_set(Arena *arena, Strings *environment, const char *name, const char *value);
/* As env(1) does, moves the NAME=value words before a program from `words` into the environment.
 * Returns them. */
Strings environment_take_settings(Arena *arena, Strings *environment, Strings *words);
/* Removes the variables with which a site leaves processes out of its recordings. */
void environment_drop_filters(Arena *arena, Strings *environment);

/* Takes every copy of the shim out of LD_PRELOAD and LD_AUDIT. */
void environment_remove_shim(Arena *arena, Strings *environment);
/* Adds the shim, after any preloads and auditors that are there already. */
void environment_add_shim(Arena *arena, Strings *environment, const char *shim, Mode mode);
