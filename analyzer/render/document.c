#include "render/document.h"

#include "base/figure.h"

enum {
    BAR_WIDTH = 16
};

void document_add(Document *document, BlockKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(document->arena, format, arguments);
    va_end(arguments);
    *ARRAY_PUSH(document->arena, &document->blocks) = (Block){.kind = kind, .text = text};
}

Table *document_table(Document *document, const Column *columns, size_t column_count)
{
    Table *table = ARENA_NEW(document->arena, Table);
    table->column_count = column_count;
    table->columns = arena_alloc(document->arena, column_count, sizeof *columns);
    memcpy(table->columns, columns, column_count * sizeof *columns);
    *ARRAY_PUSH(document->arena, &document->blocks) = (Block){.kind = BLOCK_TABLE, .table = table};
    return table;
}

void document_cells(Document *document, Table *table, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < table->column_count; i++)
        *ARRAY_PUSH(document->arena, &table->cells) = i < count && cells[i] ? cells[i] : "";
}

const char *document_bar(Document *document, int64_t part, int64_t whole)
{
    int64_t halves = figure_share(2 * (int64_t)BAR_WIDTH, or_zero(part), or_zero(whole));
    size_t length = (size_t)(larger(0, smaller(halves, 2 * (int64_t)BAR_WIDTH)) + 1) / 2;
    return memset(arena_alloc(document->arena, length + 1, 1), '#', length);
}
