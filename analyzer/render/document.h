/* What a command has to say, apart from how it is printed: a list of blocks for people, and a JSON
 * value for scripts. Views (view/) fill it in and renderers print it. Text goes in raw, and each
 * renderer escapes it for its own format. The arena owns the blocks; the document owns the JSON. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/array.h"

typedef enum {
    BLOCK_LEAD, /* the answer */
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_NOTE, /* a caveat or a detail, printed less prominently */
    BLOCK_ITEM, /* a numbered point */
    BLOCK_CODE, /* a line to paste: never wrapped or cut */
    BLOCK_TABLE
} BlockKind;

typedef enum {
    COLUMN_TEXT,
    COLUMN_NUMBER,
    COLUMN_BAR /* cells come from document_bar() */
} ColumnKind;

typedef struct {
    const char *title; /* a table whose titles are all empty has no header */
    ColumnKind kind;
} Column;

typedef struct {
    Column *columns;
    size_t column_count;
    Strings cells; /* row by row */
} Table;

typedef struct {
    BlockKind kind;
    const char *text;
    Table *table;
} Block;

typedef struct {
    Arena *arena;
    const char *command; /* "report", "compare", ... */
    ARRAY(Block) blocks;
    json_t *json;
    json_t *timelines; /* an array for view_timeline() to add to; NULL if the format draws none */
} Document;

__attribute__((format(printf, 3, 4))) void document_add(Document *document, BlockKind kind,
                                                        const char *format, ...);
Table *document_table(Document *document, const Column *columns, size_t column_count);
/* Takes one cell for each column. A NULL cell is empty. */
void document_cells(Document *document, Table *table, const char *const *cells, size_t count);
const char *document_bar(Document *document, int64_t part, int64_t whole);

#define DOCUMENT_ROW(document, table, ...)                              \
    document_cells(document, table, (const char *const[]){__VA_ARGS__}, \
                   COUNT_OF(((const char *const[]){__VA_ARGS__})))
