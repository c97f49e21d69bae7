/* A thread's Python frames, read while the interpreter runs on.
 *
 * A read that races with the interpreter can meet freed objects and stale frames. So a name is
 * taken only from a code object that is alive before and after the read, and a call from one
 * function to another is confirmed only once two separate reads have shown it. A failed read is
 * tried again. After the last try the stack is cut off at the unconfirmed call, or dropped. */
#pragma once

#include "sampler/interpreter.h"

/* A zeroed Python has found no interpreter. It owns its memory until python_free(). */
typedef struct {
    Runtime runtime;
    Arena arena;
    struct KnownCode *codes;
    uint64_t *calls; /* a hash table of the calls that are confirmed */
} Python;

/* `state` is the address of the thread's state, kept from call to call; 0 at first. False if the
 * read was dropped. */
bool python_frames(Python *python, Code *code, Memory *memory, pid_t tid, uint64_t *state,
                   Frames *frames);
void python_free(Python *python);
