/* What a process has mapped where: its code, and the files that it may page in. A zeroed Space is
 * empty, and owns its memory until space_free(). */
#pragma once

#include "sampler/code.h"

typedef struct {
    uint64_t start, end, offset;
    const char *path;
    CodeFile *file;  /* NULL unless it is executable */
    uint64_t bias;   /* what the loader added to the file's addresses */
    bool bias_known; /* see space_open() */
    int64_t checked_ns;
} Mapping;

typedef struct {
    pid_t pid;
    Code *code;
    Arena arena;
    ARRAY(Mapping) mappings; /* by address */
    int64_t read_ns, next_read_ns;
} Space;

/* Reads the mappings again, unless it has only just done so. Earlier Mappings are then gone. */
void space_refresh(Space *space);
/* As last read; NULL if nothing was there. */
Mapping *space_peek(const Space *space, uint64_t address);
/* For an address that is known to be in use: reads the mappings again if they are out of date. */
Mapping *space_find(Space *space, uint64_t address);
/* Opens the file of an executable mapping, and works out its bias. */
bool space_open(const Space *space, Mapping *mapping);
/* NULL unless the mapping is executable. */
Place *space_place(const Space *space, Mapping *mapping, uint64_t address);
void space_free(Space *space);
