/* Turns a cure's settings into a shell line that applies them to one command, and leaves the shell
 * that it is pasted into as it was. Text lives in the arena. */
#pragma once

#include "findings/finding.h"
#include "model/wait/wait.h"

/* What a cure's line must start again. */
typedef struct {
    Strings typed;       /* the command that was given to firstcall; empty if unknown */
    const Pairs *before; /* its variables, or NULL */
    Strings program;     /* the arguments of the process that the finding is about */
    const Pairs *after;  /* its variables, or NULL */
    bool in_job;         /* a launcher started it */
    bool is_here;        /* its file lies in its working directory */
} CommandLine;

/* `wait` may be NULL. */
CommandLine command_of(const Process *process, const Wait *wait);
/* Writes the finding's settings, if it has any, into its command. A second call does nothing. */
void command_finish(Arena *arena, Finding *finding, const CommandLine *line);
/* "NAME=value words", or "env -u NAME words". With no words, it is the part to put before some. */
const char *command_with(Arena *arena, const Remedy *remedy, const Strings *words);
/* Whether the words are whole, real and few enough to print in a line. */
bool command_can_be_repeated(Arena *arena, const Strings *words);
