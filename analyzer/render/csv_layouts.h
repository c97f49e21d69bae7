/* Which parts of a command's JSON become the rows of its CSV. docs/formats.md lists the kinds. */
#pragma once

#include "document/document.h"

typedef struct {
    const char *kind; /* the row's first cell; NULL ends a list of sections */
    /* Keys, joined by dots, from the top of the JSON to the objects that are the rows. An array on
     * the way stands for each of its items. A last step [KEY] makes a row of each item of that
     * array, and a field that is an array then gives its item at the same place. */
    const char *path;
    /* Words of the form COLUMN, or COLUMN=KEY.KEY where the key has another name. A key that the
     * row lacks is taken from the nearest object around it.  A step [KEY] takes the
     * item that KEY numbers. */
    const char *fields;
} CsvSection;

typedef struct {
    const char *command;
    const char *marker; /* a top-level key that must be there, or NULL */
    const CsvSection *sections;
    const char *columns; /* in order, after the row's kind */
} CsvLayout;

/* NULL if the document has no layout. */
const CsvLayout *csv_layout(const Document *document);
