/* Rewrites the texts of a recording's file, and leaves its numbers alone. */
#pragma once

#include "recording/trace.h"

typedef struct {
    RecordType type;
    size_t index;         /* among the texts of its record */
    const char *name;     /* the record's first text, or "" for the first itself */
    size_t earlier;       /* how many records of this type came before */
    int64_t number_after; /* the field that follows the text, if that is a number; else 0 */
    Mode mode;            /* of the file */
} TextPlace;

/* Returns the text to write in its place. */
typedef const char *TextRewriter(void *context, const TextPlace *place, const char *text);

/* The result lives in the arena. Anything that might hold an unseen text is left out: records and
 * fields that this release does not know, and everything after damage. The copy still reads as
 * damaged there. */
Bytes records_rewrite(Arena *arena, Bytes file, TextRewriter *rewrite, void *context);
