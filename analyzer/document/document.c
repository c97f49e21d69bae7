#include "document/document.h"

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
    *ARRAY_PUSH(document->arena, &document->blocks) =
        (Block){kind, document->priority, .text = text};
}

void document_item(Document *document, Item item)
{
    const char *cost = item.cost ? arena_printf(document->arena, " (%s)", item.cost) : "";
    document_add(document, BLOCK_ITEM, "%s%s: %s%s", item.name, cost, item.evidence,
                 item.advice ? arena_printf(document->arena, " %s: %s", item.lead_in, item.advice)
                             : "");
    Item *parts = ARENA_NEW(document->arena, Item);
    *parts = item;
    document->blocks.items[document->blocks.count - 1].item = parts;
}

Table *document_table(Document *document, const Column *columns, size_t column_count)
{
    Table *table = ARENA_NEW(document->arena, Table);
    table->column_count = column_count;
    table->columns = arena_alloc(document->arena, column_count, sizeof *columns);
    memcpy(table->columns, columns, column_count * sizeof *columns);
    *ARRAY_PUSH(document->arena, &document->blocks) =
        (Block){BLOCK_TABLE, document->priority, .table = table};
    return table;
}

void document_cells(Document *document, Table *table, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < table->column_count; i++)
        *ARRAY_PUSH(document->arena, &table->cells) = i < count && cells[i] ? cells[i] : "";
}

const char *document_bar(Document *document, int64_t part, int64_t whole)
{
    return document_phase_bar(document, (Bar){.part = part, .whole = whole});
}

const char *document_phase_bar(Document *document, Bar bar)
{
    int64_t halves = figure_share(2 * (int64_t)BAR_WIDTH, or_zero(bar.part), or_zero(bar.whole));
    size_t length = (size_t)(larger(0, smaller(halves, 2 * (int64_t)BAR_WIDTH)) + 1) / 2;
    bar.cell = memset(arena_alloc(document->arena, length + 1, 1), '#', length);
    *ARRAY_PUSH(document->arena, &document->bars) = bar;
    return bar.cell;
}

const Bar *document_find_bar(const Document *document, const char *cell)
{
    ARRAY_EACH (bar, &document->bars)
        if (bar->cell == cell)
            return bar;
    return NULL;
}
