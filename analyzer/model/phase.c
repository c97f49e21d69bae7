#include "model/phase.h"

#include <stddef.h>

/* The table's short names for traits. Some imply others. */
enum {
    SPANNED = TRAIT_SPANNED,
    SET_UP = TRAIT_SET_UP | SPANNED,
    SET_UP_CALL = TRAIT_KEEPS_CALLS | SET_UP,
    LOADING = TRAIT_LOADING,
    LOADERS_WORK = TRAIT_LOADER | LOADING | SET_UP,
    IMPORTING = TRAIT_IMPORTING,
    CUDA_FLOOR = TRAIT_CUDA_FLOOR,
    QUEUES_FOR_GPU = TRAIT_QUEUES_FOR_GPU,
    USES_LIBRARY = TRAIT_USES_LIBRARY,
    RUNS_OTHER_CODE = TRAIT_RUNS_OTHER_CODE,
    OPEN = TRAIT_OPEN,
    OTHER_PROGRAM = TRAIT_OTHER_PROGRAM,
    SAMPLED = TRAIT_SAMPLED,
    ON_CPU = TRAIT_ON_CPU
};

const PhaseWords phase_words[PHASE_COUNT] = {
#define PHASE(constant, ...) [PHASE_##constant] = {__VA_ARGS__},
#include "model/phases.def"
#undef PHASE
};
