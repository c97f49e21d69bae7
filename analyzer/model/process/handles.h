/* The handles and plans that one set-up call of a library (ROLE_HANDLE) made. It owns no memory. */
#pragma once

#include "model/process/process.h"

typedef struct {
    int64_t count, later_mean_ns;
    int64_t needed; /* one for each thread or device */
    const Span *last;
} Handles;

Handles handles_of(const Process *process, const Call *call);
/* The outermost call of that entry around the span, or NULL: cuDNN's cudnnCreate calls one of the
 * same name in another library. */
const Span *handles_outermost_call(const Span *span, const TraceEntry *entry);
