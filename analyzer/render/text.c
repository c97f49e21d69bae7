/* Plain text for a terminal or a log. Width follows COLUMNS or the terminal, and colour follows the
 * terminal and NO_COLOR. */
#include <ctype.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "render/render.h"

enum {
    DEFAULT_WIDTH = 100,
    LEAST_WIDTH = 40,
    WIDEST_PROSE = 100,
    LEAST_COLUMN = 14,
    GAP = 2
};

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define CYAN "\033[36m"
#define GREEN "\033[32m"

typedef struct {
    Arena *arena;
    FILE *out;
    size_t width;
    bool colour;
    bool breaks_names; /* in tables, where a name would otherwise stick out past the width */
} Page;

static size_t page_width(FILE *out)
{
    const char *variable = getenv("COLUMNS");
    long columns = variable ? strtol(variable, NULL, 10) : 0;
    struct winsize window;
    if (columns <= 0 && ioctl(fileno(out), TIOCGWINSZ, &window) == 0)
        columns = window.ws_col;
    return columns <= 0 ? DEFAULT_WIDTH : (size_t)larger(columns, LEAST_WIDTH);
}

static bool wants_colour(FILE *out)
{
    const char *no_colour = getenv("NO_COLOR");
    return !(no_colour && *no_colour) && isatty(fileno(out)) && !text_equal(getenv("TERM"), "dumb");
}

/* Whether the space lies between a number and its unit. */
static bool is_within_figure(const char *space)
{
    static const char *const units[] = {"ns", "us", "ms",           "s",         "B", "kB", "MB",
                                        "GB", "TB", "node-seconds", "node-hours"};
    size_t length = strcspn(space + 1, " .,;:)/");
    for (size_t i = 0; isdigit((unsigned char)space[-1]) && i < COUNT_OF(units); i++)
        if (length == strlen(units[i]) && text_starts_with(space + 1, units[i]))
            return true;
    return false;
}

/* The bytes to put on this line: up to the last space that fits, or else `fallback`. */
static size_t line_length(const char *text, size_t width, size_t fallback)
{
    size_t length = text_bytes_within(text, width);
    if (!text[length])
        return length;
    size_t indent = strspn(text, " ");
    while (length > indent && (text[length] != ' ' || is_within_figure(text + length)))
        length--;
    return length > indent ? length : fallback;
}

static void put(const Page *page, const char *style, const char *text, size_t length)
{
    bool styled = page->colour && style && length;
    fprintf(page->out, "%s%.*s%s", styled ? style : "", (int)length, text, styled ? "\033[0m" : "");
}

/* A word longer than the line, such as a path, is left whole so that it can be copied. */
static void print_wrapped(const Page *page, const char *style, const char *label, const char *text)
{
    size_t width = (page->width < WIDEST_PROSE ? page->width : WIDEST_PROSE) - strlen(label);
    text = text_printable(page->arena, text);
    for (const char *prefix = label; *text; prefix = "") {
        size_t length = line_length(text, width, strcspn(text + 1, " ") + 1);
        fprintf(page->out, "%-*s", (int)strlen(label), prefix);
        put(page, style, text, length);
        fputc('\n', page->out);
        text += length + strspn(text + length, " ");
    }
}

static size_t longest_word(Arena *arena, const char *text)
{
    int64_t longest = 0;
    for (char *rest = arena_strdup(arena, text); rest;)
        longest = larger(longest, (int64_t)text_width(strsep(&rest, " ")));
    return (size_t)longest;
}

static bool is_joint(const char *at)
{
    return strchr("/_-:", at[-1]) || *at == '+' ||
           (islower((unsigned char)at[-1]) && isupper((unsigned char)*at));
}

/* The bytes of a word that is too long for its column: up to a joint in the name, if it has one. */
static size_t part_of_word(const char *word, size_t width)
{
    size_t most = text_bytes_within(word, width), length = most;
    while (length > most / 2 && !is_joint(word + length))
        length--;
    return length > most / 2 ? length : most;
}

/* The text column to narrow next, or NULL: the widest that can wrap between words, or else the
 * last, since a row's first cells name it. */
static size_t *column_to_narrow(const Page *page, const Table *table, size_t *widths,
                                const size_t *words)
{
    size_t *widest = NULL, *last = NULL;
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].kind != COLUMN_TEXT || widths[i] <= LEAST_COLUMN)
            continue;
        last = &widths[i];
        if (widths[i] > words[i] && (!widest || widths[i] > *widest))
            widest = last;
    }
    return widest || !page->breaks_names ? widest : last;
}

static void fit_columns(const Page *page, const Table *table, size_t *widths, const size_t *words)
{
    size_t total = 0, *width;
    for (size_t i = 0; i < table->column_count; i++)
        total += widths[i] ? widths[i] + GAP : 0;
    for (; total > page->width && (width = column_to_narrow(page, table, widths, words)); total--)
        --*width;
}

/* Prints as much of each cell as fits on one line, and says whether any cell has more. */
static bool print_row_line(const Page *page, const Table *table, const size_t *widths,
                           const char **cells, const char *style)
{
    size_t padding = 0;
    bool more = false;
    for (size_t i = 0; i < table->column_count; i++) {
        ColumnKind kind = table->columns[i].kind;
        size_t length = line_length(cells[i], widths[i], part_of_word(cells[i], widths[i]));
        size_t spare = widths[i] - text_width(arena_strndup(page->arena, cells[i], length));
        padding += (widths[i] ? GAP : 0) + (kind == COLUMN_NUMBER ? spare : 0);
        if (length) {
            fprintf(page->out, "%*s", (int)padding, "");
            put(page, kind == COLUMN_BAR ? CYAN : style, cells[i], length);
            padding = 0;
        }
        padding += kind == COLUMN_NUMBER ? 0 : spare;
        cells[i] += length + strspn(cells[i] + length, " ");
        more |= *cells[i] != '\0';
    }
    fputc('\n', page->out);
    return more;
}

static void print_table(const Page *page, const Table *table)
{
    size_t columns = table->column_count, count = columns + table->cells.count;
    if (columns == 0)
        return;
    const char **cells = arena_alloc(page->arena, count, sizeof *cells);
    size_t *widths = arena_alloc(page->arena, columns, sizeof *widths);
    size_t *words = arena_alloc(page->arena, columns, sizeof *words);
    bool has_header = false;
    for (size_t i = 0; i < count; i++) {
        const char *cell = i < columns ? table->columns[i].title : table->cells.items[i - columns];
        cells[i] = text_printable(page->arena, cell);
        has_header |= i < columns && *cell;
        if (text_width(cells[i]) > widths[i % columns])
            widths[i % columns] = text_width(cells[i]);
        if (longest_word(page->arena, cells[i]) > words[i % columns])
            words[i % columns] = longest_word(page->arena, cells[i]);
    }
    fit_columns(page, table, widths, words);
    for (size_t first = has_header ? 0 : columns; first < count; first += columns)
        while (print_row_line(page, table, widths, cells + first, first ? NULL : DIM))
            continue;
}

static bool needs_blank_line(BlockKind before, BlockKind kind)
{
    if (kind == BLOCK_HEADING)
        return true;
    return before != BLOCK_HEADING && kind != BLOCK_CODE &&
           !(before == BLOCK_NOTE && kind == BLOCK_NOTE);
}

static void print_blocks(const Document *document, Page page)
{
    FILE *out = page.out;
    int item_number = 0;
    ARRAY_EACH (block, &document->blocks) {
        if (block != document->blocks.items && needs_blank_line(block[-1].kind, block->kind))
            fputc('\n', out);
        switch (block->kind) {
        case BLOCK_LEAD:
        case BLOCK_HEADING:
            item_number = 0;
            print_wrapped(&page, BOLD, "", block->text);
            break;
        case BLOCK_PARAGRAPH:
            print_wrapped(&page, NULL, "", block->text);
            break;
        case BLOCK_NOTE:
            print_wrapped(&page, DIM, "  ", block->text);
            break;
        case BLOCK_ITEM:
            print_wrapped(&page, NULL, arena_printf(page.arena, "%d. ", ++item_number),
                          block->text);
            break;
        case BLOCK_CODE: {
            const char *line = text_printable(page.arena, block->text);
            fputs("     ", out);
            put(&page, GREEN, line, strlen(line));
            fputc('\n', out);
            break;
        }
        case BLOCK_TABLE:
            print_table(&page, block->table);
            break;
        }
    }
    /* The command is to be pasted, so it is never wrapped. */
    if (document->more)
        fprintf(out, "\nMore: %s\n", text_printable(page.arena, document->more));
}

void render_text(const Document *document, FILE *out)
{
    print_blocks(document, (Page){document->arena, out, page_width(out), wants_colour(out),
                                  document->in_full});
}

size_t render_text_lines(const Document *document)
{
    char *text = NULL;
    size_t size = 0, lines = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return 0;
    print_blocks(document, (Page){document->arena, out, DEFAULT_WIDTH, false, document->in_full});
    fclose(out);
    /* A terminal folds a line to paste that is too long for it. */
    for (char *rest = text; rest && *rest;) {
        size_t width = text_width(strsep(&rest, "\n"));
        lines += width ? 1 + (width - 1) / DEFAULT_WIDTH : 1;
    }
    free(text);
    return lines;
}
