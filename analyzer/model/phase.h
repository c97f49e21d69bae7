/* The phases that a run is divided into. Every moment belongs to exactly one. Code asks for a
 * phase's traits, and never relies on the order of phases.def. */
#pragma once

#include <stdbool.h>

typedef enum {
#define PHASE(constant, ...) PHASE_##constant,
#include "model/phases.def"
#undef PHASE
    PHASE_COUNT
} Phase;

typedef enum {
    TRAIT_SPANNED = 1 << 0,         /* measured by a span of the shim's */
    TRAIT_SET_UP = 1 << 1,          /* work that a program does to get ready */
    TRAIT_LOADING = 1 << 2,         /* getting programs and libraries into memory */
    TRAIT_LOADER = 1 << 3,          /* ld.so's own work, without the constructors that it calls */
    TRAIT_IMPORTING = 1 << 4,       /* part of a Python import */
    TRAIT_CUDA_FLOOR = 1 << 5,      /* what any CUDA program pays */
    TRAIT_KEEPS_CALLS = 1 << 6,     /* the CUDA calls made within it are part of it */
    TRAIT_QUEUES_FOR_GPU = 1 << 7,  /* ranks that share a GPU take turns at it */
    TRAIT_USES_LIBRARY = 1 << 8,    /* it shows that the program calls the owning library */
    TRAIT_RUNS_OTHER_CODE = 1 << 9, /* it may read, sleep or block for reasons of its own */
    TRAIT_OPEN = 1 << 10,           /* no span or sample says what it was */
    TRAIT_OTHER_PROGRAM = 1 << 11,  /* booked to another program than the subject */
    TRAIT_SAMPLED = 1 << 12,
    TRAIT_ON_CPU = 1 << 13
} PhaseTrait;

typedef struct {
    const char *key, *label, *activity, *joint; /* see phases.def */
    unsigned traits;
} PhaseWords;

extern const PhaseWords phase_words[PHASE_COUNT];

/* Whether it has any of these traits. */
static inline bool phase_is(Phase phase, unsigned traits)
{
    return phase_words[phase].traits & traits;
}

static inline bool phase_is_loader(Phase phase)
{
    return phase_is(phase, TRAIT_LOADER);
}

static inline bool phase_is_import(Phase phase)
{
    return phase_is(phase, TRAIT_IMPORTING);
}

static inline bool phase_is_sampled(Phase phase)
{
    return phase_is(phase, TRAIT_SAMPLED);
}

static inline bool phase_is_cuda_floor(Phase phase)
{
    return phase_is(phase, TRAIT_CUDA_FLOOR);
}
