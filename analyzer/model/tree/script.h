/* A line of a job script, as its author would point at it. Time inside `module` or `conda` belongs
 * to the line that called them, and time in a sourced file to that file's own line. */
#pragma once

#include "recording/samples.h"

typedef struct ScriptLine {
    const char *file;
    int64_t number;
    const char *calls;             /* the function of another file that it was in, or NULL */
    const struct ScriptLine *from; /* the line that sourced its file, or NULL */
} ScriptLine;

/* NULL unless the frames are a bash's, in a file. The arena owns the line and its texts. */
const ScriptLine *script_line_of(Arena *arena, const SampledStack *frames);
/* Either may be NULL. */
bool script_line_equal(const ScriptLine *a, const ScriptLine *b);
const ScriptLine *script_line_outermost(const ScriptLine *line);
/* "job.sh:5", with the whole path or the file's name alone. */
const char *script_line_text(Arena *arena, const ScriptLine *line, bool with_path);
