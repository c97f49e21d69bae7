/* Measures one cure, or several at once, against the command as it is. */
#pragma once

#include "try/trial.h"

typedef struct {
    const Session *session;
    const Contender *command; /* warmed up, with its typical run */
    Trial *trial;             /* for warnings */
    size_t done, planned;     /* measurements, which share the time that is left */
} Bench;

/* Applies the `count` cures at `parts`, and puts the outcome in `result`. A cure that fails is
 * rejected; the function fails only on an interrupt or on trouble of firstcall's own. */
bool measure_cures(Bench *bench, const Cure *parts, size_t count, Cure *result, Error *error);
/* Takes the prediction anew from the runs without the cure, which are more than it first had. */
void measure_prediction(Cure *cure);
