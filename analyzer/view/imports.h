/* A Python process's imports in a report. */
#pragma once

#include "document/document.h"
#include "model/process/process.h"

/* The table of the costliest packages, if any is worth a look. */
void view_packages(Document *document, const Process *process, size_t rows);
/* Sets the keys `python`, `imports` and `packages`. */
void view_python_json(json_t *object, const Python *python);
/* Where a call was made from: its import, if the interpreter made it for one, or else its site. */
const char *view_caller(Arena *arena, const Process *process, const Span *span);
