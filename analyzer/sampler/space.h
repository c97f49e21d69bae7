/* What a process has mapped where: its code, and the files that it may page in. A zeroed
 * AddressSpace is empty, and owns its memory until space_free(). */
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
} AddressSpace;

/* Reads the mappings again, unless it has only just done so. Earlier Mappings are then gone. */
void space_refresh(AddressSpace *space);
/* The mapping at the address as last read, or NULL. */
Mapping *space_peek(const AddressSpace *space, uint64_t address);
/* For an address that is known to be in use: reads the mappings again if they are out of date. */
Mapping *space_find(AddressSpace *space, uint64_t address);
/* Opens the file of an executable mapping, and works out its bias. */
bool space_open(const AddressSpace *space, Mapping *mapping);
/* NULL unless the mapping is executable. */
Place *space_place(const AddressSpace *space, Mapping *mapping, uint64_t address);
void space_free(AddressSpace *space);
