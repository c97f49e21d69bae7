/* What works on this node, found by trying it. The arena owns the text. */
#pragma once

#include "base/array.h"
#include "format.h"

typedef enum {
    CHECK_OK,
    CHECK_LIMITED, /* firstcall works, and sees less or sees it less well */
    CHECK_FAILED
} CheckStatus;

typedef struct {
    const char *id;
    CheckStatus status;
    const char *detail; /* what was seen and, unless all is well, why and what to do */
} Check;

typedef struct {
    const char *host, *kernel, *cpu;
    const char *glibc; /* NULL if nothing could be recorded */
    Mode default_mode; /* what `firstcall run` takes; 0 if that does not work */
    CheckStatus worst;
    ARRAY(Check) checks;
} Checkup;

/* `directory` is where recordings are meant to go. Nothing is left there. */
Checkup checkup_make(Arena *arena, const char *directory);
