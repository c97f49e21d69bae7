/* --format and -o, which every command that prints a result shares. */
#pragma once

#include "base/file.h"
#include "cli/command.h"
#include "render/render.h"

/* clang-format off */
#define OPTION_FORMAT {"format", 'f', "F", "output format"}
#define OPTION_OUTPUT {"output", 'o', "FILE", "write to FILE, in the format that its name ends in"}
#define OPTION_DETAILS {"details", 0, NULL, "print every finding, and the tables that the short reply leaves out"}
#define OPTION_KEEP_ARGUMENTS {"keep-arguments", 0, NULL, "show the values of arguments in html, markdown and trace too"}
/* clang-format on */

typedef struct {
    const Format *format;
    const char *path; /* NULL for standard output */
    bool in_full;     /* --details, or a format or command that has no short reply */
    bool is_private;  /* the output describes a recording, so only its owner may read it */
    const char *more; /* the same command with --details, to paste */
} Output;

/* The names of the formats that a command offers, the default first. */
Strings output_formats(Arena *arena, const char *command);
/* Whether the file can be written, and is neither an operand nor part of a recording. */
bool output_check_path(Arena *arena, const Arguments *arguments, const char *path, Error *error);
/* Checks the options, so that a mistake is reported before any work is done. For a format that
 * is made to be passed on, recordings are then read without the values of arguments. */
bool output_choose(Arena *arena, const Arguments *arguments, Output *output, Error *error);
/* An empty document that asks the views for what the format needs. */
Document output_document(Arena *arena, const Arguments *arguments, const Output *output);
/* Prints the document and releases its JSON. A file is replaced only once it is whole. */
bool output_write(const Output *output, Document *document, Error *error);
/* As file_begin(), for a file that only its owner may read, as with a recording. */
bool output_begin_private(Arena *arena, const char *path, NewFile *file, Error *error);
/* The same for a file that the shell has just made for standard output. A log is left alone. */
void output_make_stdout_private(void);
/* Fails if anything that was printed to standard output has been lost. */
bool output_flush(Error *error);
