/* The second half of a read of Python's frames: from each frame's code object and instruction to
 * its function and line. Only python.c uses it. */
#pragma once

#include <sys/uio.h>

#include "sampler/python.h"

enum {
    MOST_DEPTH = 1000,
    KEPT_FRAMES = 192,
    KNOWN_CODES = 1021,
    CODE_BYTES = 160,
    TAIL_BYTES = 32,
    TRIES = 3
};

/* The last bytes of a string, and their address in the process. */
typedef struct {
    struct iovec there;
    uint8_t bytes[TAIL_BYTES];
} Tail;

/* A code object's address is used again once it is freed, so the fields that it had must match. Its
 * strings may return to their old addresses too, so the tail of its name must also match, or for a
 * module the tail of its path. */
typedef struct KnownCode {
    uint64_t address, file, name, lines, size;
    int32_t first_line;
    Place *place;
    int64_t offset, line; /* of the instruction last asked about */
    Tail tail;
} KnownCode;

typedef struct {
    Python *python;
    const Layout *layout;
    Code *code;
    Memory *memory;
    size_t count;
    struct iovec codes[MOST_DEPTH];
    uint64_t instructions[MOST_DEPTH];
    uint8_t copies[KEPT_FRAMES][CODE_BYTES];
    bool has_fresh_memory; /* `memory` has no block that is older than the copies */
    Frame frames[KEPT_FRAMES];
    Tail tails[KEPT_FRAMES];
    size_t unconfirmed_count;
    uint64_t unconfirmed[TRIES * KEPT_FRAMES]; /* calls that one read of this sample has shown */
} Reader;

/* Fills in `frames` from `codes` and `instructions`. False if the read raced with the interpreter.
 */
bool python_name_frames(Reader *reader);
