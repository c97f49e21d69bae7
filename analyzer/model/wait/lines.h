/* Gives each moment of a job script the line that spent it: the line that a bash was on, or the one
 * that started the program whose moment it is. The subject's own moments have none, unless the
 * subject is the script. */
#pragma once

#include "model/samples/sampled.h"

/* Sets Moment.line. The arena owns the lines. */
void lines_assign(Arena *arena, const ProcessTree *tree, Sampled *sampled, Moments *moments);
/* The line that has more than half of a stretch of moments, or NULL. */
const ScriptLine *lines_majority(const Moments *moments, int64_t start_ns, int64_t end_ns);

typedef struct {
    const Node *first, *last;
    const Moment *longest;
    int64_t ns, runs;
} LineProgram;

/* What some lines spent their time on. A zeroed one is empty. */
typedef struct {
    int64_t ns, shell_ns; /* the second is that of the shell and its subshells */
    ARRAY(LineProgram) programs;
} LineUse;

/* Moments must be added in order of time. */
void line_use_add(Arena *arena, LineUse *use, const Moment *moment, int64_t ns);
/* The program with the most time, unless that is little beside the shell's own; or NULL. */
const LineProgram *line_use_main_program(const LineUse *use);
