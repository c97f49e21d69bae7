/* A sub-command of `firstcall`. Its table of options drives the parser, --help, the manual and
 * completion. Each command lives in a file of its own and has one row in cli/commands.def. */
#pragma once

#include "base/array.h"
#include "base/error.h"

typedef struct {
    const char *name;  /* without the dashes; NULL ends the table */
    char letter;       /* or 0 */
    const char *value; /* what help calls the value, or NULL for a switch */
    const char *help;
} Option;

typedef struct {
    const struct Command *command;
    Strings *values;  /* for each option, the values given, in order; "" for a switch */
    Strings operands; /* followed by NULL, so that they can serve as an argv */
} Arguments;

typedef struct Command {
    const char *name;
    const char *summary;
    const char *usage; /* one form a line, after "firstcall NAME " */
    const char *description;
    const Option *options;
    bool takes_program; /* the first operand and all that follows are another program's */
    /* Returns the exit status. If it set the error, main() prints it. */
    int (*run)(Arena *arena, const Arguments *arguments, Error *error);
} Command;

#define COMMAND(name) extern const Command command_##name;
#include "cli/commands.def"
#undef COMMAND

/* `argv[0]` is the command's name. Sets `wants_help` on -h or --help. */
bool arguments_parse(Arena *arena, const Command *command, int argc, char **argv,
                     Arguments *arguments, bool *wants_help, Error *error);
/* Every value given for an option. */
const Strings *arguments_all(const Arguments *arguments, const char *name);
/* The last value given for an option, or NULL. */
const char *arguments_get(const Arguments *arguments, const char *name);
/* The options as help lists them: with --help, and with the names of the formats. */
const Option *command_options(Arena *arena, const Command *command);
void command_print_help(Arena *arena, const Command *command);
