/* Measures cures against the command as it is. A cure that fails is rejected; the functions fail
 * only on an interrupt or on trouble of firstcall's own. */
#pragma once

#include "try/trial.h"

typedef struct {
    const Session *session;
    const Benchmark *command; /* warmed up, with its typical run */
    Trial *trial;
    size_t done, planned;   /* measurements, which share the time that is left */
    Benchmark *baseline;    /* the latest that ran warm, or NULL */
    bool has_left_code_out; /* some run had a stand-in for a library */
} Measurement;

/* Each of the trial's cures alone. */
bool measure_each(Measurement *measurement, Error *error);
/* All the `parts` at once. */
bool measure_together(Measurement *measurement, const Cures *parts, Cure *result, Error *error);
