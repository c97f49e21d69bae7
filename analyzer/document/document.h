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

/* What a bar stands for, for formats that can draw it exactly. */
typedef struct {
    const char *phase;              /* its key, which picks the colour; may be NULL */
    int64_t part, estimated, whole; /* `estimated` is how much of `part` is an estimate */
    const char *cell;
    /* A stage is drawn at its place in the run. `run` is 0 for any other bar. */
    int64_t start, run;
    bool uncounted; /* drawn hollow. Its `whole` is 0, so that text has no bar for it */
} Bar;

/* A numbered point in parts. As one text it reads "name (cost): evidence lead_in: advice". */
typedef struct {
    const char *name, *cost;                 /* the cost may be NULL */
    const char *evidence, *lead_in, *advice; /* the last two may be NULL */
    bool estimated;
    const char *saving; /* a sentence on what the advice saves, for Markdown; or NULL */
} Item;

/* A reply in text fits on one screen. Blocks get its room in this order, and one that does not fit
 * is left out. Details are printed only on request, and the page and JSON have everything. */
typedef enum {
    PRIORITY_ANSWER, /* with the first finding, and warnings: shortened at worst, never left out */
    PRIORITY_CAVEAT,
    PRIORITY_TABLE,
    PRIORITY_SECOND_FINDING,
    PRIORITY_CONTEXT,
    PRIORITY_THIRD_FINDING,
    PRIORITY_DETAIL
} Priority;

typedef struct {
    BlockKind kind;
    Priority priority;
    const char *text;
    Table *table;
    const Item *item; /* the parts of a BLOCK_ITEM's text, or NULL */
} Block;

/* A JSON array that may be too big to hold. A renderer asks for one item at a time and releases it.
 * `item` returns a new reference, or NULL to leave that one out, and may be called again. */
typedef struct {
    const char *key; /* of the empty array in the document's JSON that it stands for */
    size_t count;
    const void *context;
    json_t *(*item)(const void *context, size_t index);
} LazyArray;

/* Timelines that may be too big to hold: `run` hands them to the sink in turn. A long one comes in
 * parts, each with some of its spans and pieces, and all but the first are marked `continued`. */
typedef struct {
    void *printer;
    void (*take)(void *printer, const json_t *timeline);
} TimelineSink;

typedef struct {
    const void *context;
    void (*run)(const void *context, const TimelineSink *sink);
} TimelineStream;

typedef struct {
    Arena *arena;
    const char *command; /* "report", "compare", ... */
    ARRAY(Block) blocks;
    Priority priority; /* of the blocks that are added next */
    bool in_full;      /* no block is left out: --details, or a format that has room */
    const char *more;  /* the command that prints the blocks that were left out, or NULL */
    ARRAY(Bar) bars;
    json_t *json;
    LazyArray lazy;    /* zeroed if there is none */
    json_t *timelines; /* an array for view_timeline() to add to; NULL if the format draws none */
    TimelineStream timeline_stream; /* complete timelines that follow `timelines`; or zeroed */
    bool whole_timelines; /* every process and span is wanted, not just what a page can hold */
} Document;

__attribute__((format(printf, 3, 4))) void document_add(Document *document, BlockKind kind,
                                                        const char *format, ...);
void document_item(Document *document, Item item);
Table *document_table(Document *document, const Column *columns, size_t column_count);
/* Takes one cell for each column. A NULL cell is empty. */
void document_cells(Document *document, Table *table, const char *const *cells, size_t count);
const char *document_bar(Document *document, int64_t part, int64_t whole);
/* The same for a phase's time. Fill in all of the Bar but its cell. */
const char *document_phase_bar(Document *document, Bar bar);
/* NULL unless the cell came from document_bar() or document_phase_bar(). */
const Bar *document_find_bar(const Document *document, const char *cell);

/* An item's text may mark code with backticks. If such a span begins here, this is its length with
 * both of them; otherwise 0. */
static inline size_t document_code_length(const char *text)
{
    const char *end = *text == '`' && text[1] != ' ' ? strchr(text + 1, '`') : NULL;
    return end && end > text + 1 && end[-1] != ' ' && end[1] != '`' ? (size_t)(end - text) + 1 : 0;
}

#define DOCUMENT_ROW(document, table, ...)                              \
    document_cells(document, table, (const char *const[]){__VA_ARGS__}, \
                   COUNT_OF(((const char *const[]){__VA_ARGS__})))
