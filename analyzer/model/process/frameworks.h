/* The Python frameworks that compile kernels: the rows of shim/record/frameworks.def. */
#pragma once

#include "recording/trace.h"

typedef struct {
    const char *key, *package;
    const char *title, *unit; /* "CuPy" compiles a "kernel" */
    const char *variable, *usual_directory, *base_variable;
    const char *off_variable, *off_values;
} Framework;

/* NULL for an unknown key. */
const Framework *framework_named(const char *key);
bool framework_is_package(const char *package);
/* The framework of a SPAN_BUILD, SPAN_TUNE or SPAN_KEEP; NULL for any other span. */
const Framework *framework_of(const Span *span);
