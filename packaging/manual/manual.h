/* Writes the manual pages, docs/commands.md and the shells' completion from the commands' own
 * tables of options, so that none of them can drift. It runs during the build and prints to stdout.
 * Text lives in the arena. */
#pragma once

#include "cli/command.h"

extern const Command *const commands[]; /* ends with NULL */

/* In the text of a Term, `backticks` mark what is typed as it stands. */
typedef struct {
    const char *name, *meaning;
} Term;

typedef ARRAY(Term) Terms;

/* How one kind of page is written. */
typedef struct {
    void (*heading)(const char *title);
    void (*paragraph)(const char *text);
    void (*verbatim)(const char *lines);
    void (*terms)(const char *kind, const Terms *terms);
} Style;

/* What the tables of options do not say (facts.c). A list of terms ends with a NULL name. */
typedef struct {
    const char *command;
    const char *examples;
    const char *statuses; /* NULL for the usual ones */
    const char *guide;    /* a page in docs/ */
} CommandFacts;

extern const char overview[], usual_statuses[], internal_variables[];
extern const Term recording_variables[], command_variables[], installed_files[];
/* All NULL for a command that facts.c does not know. */
CommandFacts facts_of(const Command *command);

typedef enum {
    VALUE_NONE,
    VALUE_FREE,
    VALUE_WORDS,
    VALUE_FILE,
    VALUE_DIRECTORY
} ValueKind;

typedef struct {
    ValueKind kind;
    Strings words;
} Value;

Value value_of(Arena *arena, const Command *command, const Option *option);
bool takes_operands(const Command *command);

/* The parts that every kind of page has (parts.c). */
void write_synopsis(Arena *arena, const Style *style, const Command *command);
void write_prose(Arena *arena, const Style *style, const char *text);
Terms option_terms(Arena *arena, const Command *command);
void write_terms(Arena *arena, const Style *style, const char *kind, const Term *terms);
void write_variables(Arena *arena, const Style *style);

/* `command` is NULL for firstcall(1). */
void write_manual_page(Arena *arena, const Command *command);
void write_reference(Arena *arena);
void write_bash_tables(Arena *arena);
void write_zsh_completion(Arena *arena);
