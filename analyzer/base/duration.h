/* Reads lengths of time as people type them. Each function gives UNKNOWN for invalid text, or for
 * over a year. */
#pragma once

#include "base/figure.h"

/* "250ms", "1.5 s", "5m". A bare number is taken as `bare_ns` each, unless that is 0. */
int64_t duration_read(const char *text, int64_t bare_ns);
/* The same, with bare seconds, or as Slurm and PBS write them: [DAYS-]HOURS:MINUTES:SECONDS, or
 * MINUTES:SECONDS. */
int64_t duration_read_time(const char *text);
/* Returns what follows a number that is not negative, less any spaces; NULL if there is none. */
const char *duration_read_number(const char *text, double *number);
