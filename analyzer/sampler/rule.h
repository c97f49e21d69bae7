/* How to get from a place in native code to its caller: libdw's reading of the call frame
 * information, cut down to the registers that a sample has, and kept for the next time. */
#pragma once

#include "sampler/code.h"
#include "sampler/proc.h"

typedef enum {
    BASE_LOST,
    BASE_UNCHANGED,
    BASE_CFA, /* the caller's stack pointer */
    BASE_SP,
    BASE_FP
} Base;

typedef struct {
    Base base;
    int64_t offset;
} Location;

typedef struct Rule {
    Location cfa; /* BASE_LOST if the file does not say */
    bool cfa_is_stored, interrupted;
    Location return_address, fp; /* where each is saved */
    /* If the CFA counts from FP: the least that the return address lies above SP. */
    uint64_t least_bytes;
    bool ends_call;   /* the place is the last byte of what may be a call instruction */
    bool code_unread; /* the code could not be read, so `ends_call` is unknown */
} Rule;

/* `address` is where the place lies in `memory`, from which its code is read: a file's copy has
 * none. */
const Rule *rule_of(Arena *arena, Place *place, Memory *memory, uint64_t address);
