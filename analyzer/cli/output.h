/* --format and -o, which every command that prints a result shares. */
#pragma once

#include "cli/command.h"
#include "render/render.h"

/* clang-format off */
#define OPTION_FORMAT {"format", 'f', "F", "output format"}
#define OPTION_OUTPUT {"output", 'o', "FILE", "write to FILE, in the format that its name ends in"}
/* clang-format on */

typedef struct {
    const Format *format;
    const char *path; /* NULL for standard output */
} Output;

/* The names of the formats that a command offers, the default first. */
Strings output_formats(Arena *arena, const char *command);
/* Whether the file can be written, and is neither an operand nor part of a recording. */
bool output_check_path(Arena *arena, const Arguments *arguments, const char *path, Error *error);
/* Checks the options, so that a mistake is reported before any work is done. */
bool output_choose(Arena *arena, const Arguments *arguments, Output *output, Error *error);
/* An empty document that asks the views for what the format needs. */
Document output_document(Arena *arena, const Arguments *arguments, const Output *output);
/* Prints the document and releases its JSON. A file is replaced only once it is whole. */
bool output_write(const Output *output, Document *document, Error *error);
/* Fails if anything that was printed to standard output has been lost. */
bool output_flush(Error *error);
