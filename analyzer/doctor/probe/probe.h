/* The probe is a library that `firstcall doctor` carries within itself and preloads into a shell.
 * Its constructor sleeps or initialises CUDA, and writes its own timing on stdout, so that the
 * shim's figures can be checked against it. It names no symbol version, so it loads on any
 * glibc. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PROBE_CUDA_VARIABLE "FIRSTCALL_PROBE_CUDA"
/* For a sleep, and then work, that are long enough to be sampled. */
#define PROBE_LONG_VARIABLE "FIRSTCALL_PROBE_LONG"

typedef struct {
    int64_t ns;        /* of the sleep, or of cuInit */
    int64_t status;    /* cuInit's; -1 if there is none to call */
    char problem[256]; /* in the words of the driver or of ld.so */
} ProbeAnswer;

extern const unsigned char probe_bytes[];
extern const size_t probe_size;
