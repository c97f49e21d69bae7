/* The files that this run has written so far, in a directory that other runs may be using too.
 * Every process of a run records the same random FIRSTCALL_RUN. */
#pragma once

#include "base/map.h"
#include "store/source.h"

typedef struct {
    const char *directory;
    const Strings *environment; /* the command's */
    Arena arena;                /* holds `verdicts`; own_files_free() empties it */
    Map verdicts;               /* by path, so that each file is examined once */
} OwnFiles;

const char *own_files_new_id(Arena *arena);
/* For a launcher that is one rank of a job, the other ranks' files count too. Fails if the
 * directory cannot be read. `scratch` owns the source. */
bool own_files_open(Arena *scratch, OwnFiles *own, Source *source, Error *error);
void own_files_free(OwnFiles *own);
