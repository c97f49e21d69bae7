/* What is about to be run, and how much of it the shim will be able to see. The arena owns the
 * text. */
#pragma once

#include "base/array.h"
#include "base/error.h"

typedef struct {
    const char *path;
    bool fully_static;
    const char *no_shim;  /* a sentence on why the shim cannot enter it, or NULL */
    bool keep_shim_away;  /* its loader would complain of the shim */
    const char *no_audit; /* why an auditor would distort it, or NULL */
} Program;

/* Finds `name` as a shell would, on `search_path`. On failure `status` is what a shell would give.
 */
bool program_find(Arena *arena, const char *name, const char *search_path, Program *program,
                  int *status, Error *error);
