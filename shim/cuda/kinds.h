/* What the shim does for each kind of CUDA entry point, beyond counting and timing. */
#pragma once

#include "hook/entry.h"

typedef enum {
    WATCH_SAMPLE,   /* timed at first, and then a sample of the calls */
    WATCH_TIME,     /* always timed */
    WATCH_BLOCKING, /* and the first few are written before they begin, in case they hang */
    WATCH_WRITE     /* and all are, as far as there is room */
} Watch;

typedef struct {
    Role role;
    Watch watch;
    /* Both are optional, and enter the recorder themselves if they need it. before() may set the
     * Call's amount, library, subject and note, which is the span's result. It may give the span a
     * text, and returns whether this call is the first of its sort. */
    bool (*before)(Call *call, const char **text);
    /* Only after success. `duration_ns` is negative if the call was not timed. */
    void (*after)(Call *call, int64_t duration_ns);
} Kind;

extern const Kind cuda_kinds[KIND_COUNT] __attribute__((visibility("hidden")));
