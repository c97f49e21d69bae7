/* FIRSTCALL_MIN_MS: a recording stays in memory until start-up has lasted that long, so that a
 * quick process leaves no file and costs the file server nothing. Needs the recorder's lock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    HELD_WAITING,  /* the bytes were kept */
    HELD_RELEASED, /* write what held_take() gives, and then the bytes */
    HELD_DROPPED   /* start-up ended sooner */
} HeldVerdict;

/* Reads the variable. */
void held_start(void);
/* A forked child is judged anew. */
void held_restart(void);
HeldVerdict held_offer(const void *bytes, size_t size);
/* Calls `write` with what was kept, if anything, and frees it. */
bool held_take(bool (*write)(const void *bytes, size_t size));
