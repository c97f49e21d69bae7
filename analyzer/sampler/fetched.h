/* Estimates the bytes that a process's major faults fetch. The kernel keeps no count of them for
 * FUSE, and asking which pages are cached would mean opening each file on its server. So this
 * repeats what the kernel does at its default setting: a major fault fetches the 128 kB around its
 * page, less what is there already, and a later touch near the end of that window fetches the next
 * 128 kB with no major fault. A zeroed Fetched is empty, and the arena owns its table. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

typedef struct {
    uint8_t *thirds; /* of each chunk of the address space, how much has been counted */
} Fetched;

enum {
    FETCHED_WINDOW_BYTES = 128 * 1024
};

/* What a major fault at this address adds to the earlier ones. */
int64_t fetched_by_fault(Arena *arena, Fetched *fetched, uint64_t address);
