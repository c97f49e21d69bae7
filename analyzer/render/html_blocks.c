/* A document's blocks as markup that reads without scripts. */
#include "document/names.h"
#include "render/html.h"

/* The first sentence stands out. */
static void print_lead(const Page *page, const char *text)
{
    const char *stop = strstr(text, ". ");
    size_t length = stop ? (size_t)(stop - text) + 1 : strlen(text);
    fputs("<h1>", page->out);
    html_element(page, "strong", NULL, arena_strndup(page->arena, text, length));
    html_text(page, text + length);
    fputs("</h1>", page->out);
}

static void print_table(const Page *page, const Table *table)
{
    bool has_titles = false;
    for (size_t i = 0; i < table->column_count; i++)
        has_titles |= *table->columns[i].title != '\0';
    html_begin_table(page, has_titles ? table->columns : NULL, table->column_count, "plain");
    for (size_t first = 0; first < table->cells.count; first += table->column_count) {
        fputs("<tr>", page->out);
        for (size_t i = 0; i < table->column_count; i++)
            html_cell(page, table->columns[i].kind, table->cells.items[first + i]);
        fputs("</tr>\n", page->out);
    }
    html_end_table(page);
}

/* What stands between backticks is code, if it begins with `opening`. */
static void print_with_code(const Page *page, const char *text, const char *opening)
{
    for (const char *tick; (tick = strstr(text, opening));) {
        size_t length = document_code_length(tick);
        html_text(page, arena_strndup(page->arena, text, (size_t)(tick - text) + !length));
        if (length)
            html_element(page, "code", NULL, arena_strndup(page->arena, tick + 1, length - 2));
        text = tick + (length ? length : 1);
    }
    html_text(page, text);
}

static void print_item(const Page *page, const Block *block)
{
    const Item *item = block->item;
    if (!item) {
        html_element(page, "p", NULL, block->text);
        return;
    }
    fputs("<p class=\"title\">", page->out);
    html_element(page, "strong", NULL, item->name);
    fputc(' ', page->out);
    if (item->cost)
        html_element(page, "span", item->estimated ? "cost estimate" : "cost", item->cost);
    fputs("</p>", page->out);
    fputs("<p>", page->out);
    print_with_code(page, names_plain(page->arena, item->evidence), "`");
    fputs("</p>", page->out);
    if (!item->advice)
        return;
    fputs("<p>", page->out);
    html_element(page, "strong", NULL, arena_printf(page->arena, "%s: ", item->lead_in));
    print_with_code(page, item->advice, "`");
    fputs("</p>", page->out);
}

static void print_block(const Page *page, const Block *block)
{
    switch (block->kind) {
    case BLOCK_LEAD:
        print_lead(page, names_plain(page->arena, block->text));
        break;
    case BLOCK_HEADING:
        html_section(page, block->text);
        break;
    case BLOCK_PARAGRAPH:
    case BLOCK_NOTE:
        /* A note may quote the user's command, whose own backticks must stay. */
        fputs(block->kind == BLOCK_NOTE ? "<p class=\"note\">" : "<p>", page->out);
        print_with_code(page, block->text, "`firstcall ");
        fputs("</p>", page->out);
        break;
    case BLOCK_ITEM:
        print_item(page, block);
        break;
    case BLOCK_CODE:
        html_element(page, "pre", NULL, block->text);
        break;
    case BLOCK_TABLE:
        print_table(page, block->table);
        break;
    }
    fputc('\n', page->out);
}

/* The lines to paste that follow an item belong to it. */
void html_blocks(const Page *page, size_t first, size_t end)
{
    bool in_list = false;
    int item_number = 0;
    for (size_t i = first; i < end; i++) {
        const Block *block = &page->document->blocks.items[i];
        if (block->kind == BLOCK_ITEM) {
            item_number++;
            if (in_list)
                fputs("</li><li>", page->out);
            else
                fprintf(page->out, "<ol class=\"findings\" start=\"%d\"><li>", item_number);
            in_list = true;
        } else if (in_list && block->kind != BLOCK_CODE) {
            fputs("</li></ol>\n", page->out);
            in_list = false;
        }
        item_number = block->kind == BLOCK_HEADING ? 0 : item_number;
        print_block(page, block);
    }
    if (in_list)
        fputs("</li></ol>\n", page->out);
}
