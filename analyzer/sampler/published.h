/* Reads the offsets that CPython publishes for debuggers from 3.13 on: _Py_DebugOffsets, at the
 * start of its runtime.
 *
 * That table is a run of sections, one for each structure: its size, then the offsets of some of
 * its fields. It has no names, and each version adds fields and sections, which moves the rest. So
 * each section is found by the shape of its first entries, and no version has a row of its own. */
#pragma once

#include "sampler/interpreter.h"

enum {
    PUBLISHED_WORDS = 384
};

static inline bool published_is_there(const uint64_t words[PUBLISHED_WORDS])
{
    return memcmp(words, "xdebugpy", sizeof *words) == 0;
}

/* False unless every section is found. */
bool published_layout(const uint64_t words[PUBLISHED_WORDS], Layout *layout);
