/* GitHub-flavoured Markdown, for a reply to a ticket. It is laid out to read as plain text too.
 *
 * A word that could mean something to Markdown goes in a code span. Backslashes would not do:
 * ticket systems find mentions, links, emoji and commands in the text after they have removed them.
 */
#include <ctype.h>

#include "base/text.h"
#include "render/render.h"

enum {
    LEAST_FENCE = 3,
    LEAST_RULE = 3,
    WIDEST_PADDED_CELL = 48
};

#define NO_BREAK_SPACE "\xc2\xa0"
#define FULL_BLOCK "\xe2\x96\x88"

typedef enum {
    AT_LINE_START,
    IN_LINE,
    IN_ITEM, /* where backticks mark code */
    IN_CELL
} Place;

static const char *repeated(Arena *arena, const char *piece, size_t count)
{
    char *text = arena_alloc(arena, count + 1, strlen(piece));
    for (char *out = text; count--;)
        out = stpcpy(out, piece);
    return text;
}

static size_t longest_backtick_run(const char *text)
{
    size_t longest = 0;
    for (size_t run; (text = strchr(text, '`')); text += run)
        if ((run = strspn(text, "`")) > longest)
            longest = run;
    return longest;
}

static bool is_inert(const char *word, const char *at)
{
    unsigned char before = at > word ? (unsigned char)at[-1] : 0, after = (unsigned char)at[1];
    switch (*at) {
    case '_':
        return isalnum(before) && isalnum(after);
    case '<': /* "<1%" */
        return !before && isdigit(after);
    case '~': /* "~412 ms", "~+3 ms" */
        return !before && (isdigit(after) || after == '+' || after == '-');
    case '%':
        return isdigit(before);
    case ':':
        return after != '/' && !strchr(at + 1, ':') && before;
    case '-':
        return after != '-';
    default:
        return isalnum((unsigned char)*at) || (unsigned char)*at >= 0x80 ||
               strchr(".,;()'\"/=+?", *at);
    }
}

static bool is_plain(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!is_inert(word, at))
            return false;
    return !strcasestr(word, "www.");
}

/* Whether the word could begin a list, a rule or, with a slash, a command to the ticket system. */
static bool opens_block(const char *word)
{
    const char *rest = word + strspn(word, "0123456789");
    if (rest > word)
        return text_equal(rest, ".") || text_equal(rest, ")");
    return strchr("+-=/", *word);
}

static const char *code_span(Arena *arena, const char *word, Place place)
{
    size_t run = longest_backtick_run(word);
    const char *fence = repeated(arena, "`", run + 1), *padding = run ? " " : "";
    char *inside = arena_alloc(arena, strlen(word) + 1, 2);
    for (char *out = inside; *word; *out++ = *word++)
        if (*word == '|' && place == IN_CELL)
            *out++ = '\\';
    return arena_printf(arena, "%s%s%s%s%s", fence, padding, inside, padding, fence);
}

/* The punctuation of the sentence stays outside the span. */
static const char *safe_word(Arena *arena, const char *word, Place place)
{
    if (place == AT_LINE_START && opens_block(word))
        return code_span(arena, word, place);
    size_t start = strspn(word, "('"), end = strlen(word);
    if (end > start && strchr(".,;:", word[end - 1]))
        end--;
    while (end > start && strchr(")'", word[end - 1]) && !strpbrk(word + start, "("))
        end--;
    const char *core = arena_strndup(arena, word + start, end - start);
    if (is_plain(core) && !(word[end] == ':' && strchr(core, ':')))
        return word;
    return arena_printf(arena, "%.*s%s%s", (int)start, word, code_span(arena, core, place),
                        word + end);
}

/* Takes a command that is quoted as in "see 'firstcall report DIR'." from the start of `*rest`. */
static const char *take_command(Arena *arena, char **rest, Place place)
{
    char *end = text_starts_with(*rest, "'firstcall ") ? strchr(*rest + 1, '\'') : NULL;
    if (!end || strcspn(end + 1, " ") > strspn(end + 1, ".,;:)"))
        return NULL;
    const char *command = *rest + 1;
    *end = '\0';
    *rest = end + 1;
    return arena_printf(arena, "%s%s", code_span(arena, command, place), strsep(rest, " "));
}

/* The same for code between backticks, as advice has it. */
static const char *take_code(Arena *arena, char **rest)
{
    const char *start = *rest + strspn(*rest, "(");
    size_t length = document_code_length(start);
    if (!length || strcspn(start + length, " ") > strspn(start + length, ".,;:)"))
        return NULL;
    size_t end = (size_t)(start - *rest) + length + strcspn(start + length, " ");
    const char *code = arena_strndup(arena, *rest, end);
    *rest += end;
    return code;
}

static const char *safe_text(Arena *arena, const char *text, Place place)
{
    Strings words = {0};
    for (char *rest = arena_strdup(arena, text_printable(arena, text)); rest;) {
        const char *command = take_command(arena, &rest, place);
        if (!command && (place == IN_ITEM || text_starts_with(rest, "`firstcall ")))
            command = take_code(arena, &rest);
        const char *word = command ? command : strsep(&rest, " ");
        if (!*word)
            continue;
        *ARRAY_PUSH(arena, &words) = command ? command : safe_word(arena, word, place);
        place = place == AT_LINE_START ? IN_LINE : place;
    }
    return text_join(arena, &words, " ");
}

/* Indentation draws a tree, so it is kept. */
static const char *safe_cell(Arena *arena, const char *text, bool is_bar)
{
    if (is_bar)
        return repeated(arena, FULL_BLOCK, strlen(text));
    return arena_printf(arena, "%s%s", repeated(arena, NO_BREAK_SPACE, strspn(text, " ")),
                        safe_text(arena, text, IN_CELL));
}

/* A column of width 0 has nothing in it, and is left out. */
static void print_row(FILE *out, const Table *table, const size_t *widths, const char **cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (!widths[i])
            continue;
        int spare = (int)larger(0, (int64_t)widths[i] - (int64_t)text_width(cells[i]));
        int before = table->columns[i].kind == COLUMN_NUMBER ? spare : 0;
        fprintf(out, "| %*s%s%*s ", before, "", cells[i], spare - before, "");
    }
    fputs("|\n", out);
}

static void print_rule(Arena *arena, FILE *out, const Table *table, const size_t *widths)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (widths[i])
            fprintf(out, "| %s%c ", repeated(arena, "-", widths[i] - 1),
                    table->columns[i].kind == COLUMN_NUMBER ? ':' : '-');
    fputs("|\n", out);
}

static void print_table(Arena *arena, FILE *out, const Table *table)
{
    size_t columns = table->column_count, count = columns + table->cells.count;
    if (columns == 0 || table->cells.count == 0)
        return;
    const char **cells = arena_alloc(arena, count, sizeof *cells);
    size_t *widths = arena_alloc(arena, columns, sizeof *widths);
    for (size_t i = 0; i < count; i++) {
        const Column *column = &table->columns[i % columns];
        cells[i] = i < columns ? safe_cell(arena, column->title, false)
                               : safe_cell(arena, table->cells.items[i - columns],
                                           column->kind == COLUMN_BAR);
        int64_t width = smaller((int64_t)text_width(cells[i]), WIDEST_PADDED_CELL);
        if (width > (int64_t)widths[i % columns])
            widths[i % columns] = (size_t)larger(width, LEAST_RULE);
    }
    print_row(out, table, widths, cells);
    print_rule(arena, out, table, widths);
    for (size_t first = columns; first < count; first += columns)
        print_row(out, table, widths, cells + first);
}

/* Prints this line of code and those that follow it in one fence, and returns their count. */
static ptrdiff_t print_code(const Document *document, FILE *out, const Block *first, int indent)
{
    const Block *end = first;
    size_t fence_length = LEAST_FENCE;
    for (; end < document->blocks.items + document->blocks.count && end->kind == BLOCK_CODE; end++)
        if (longest_backtick_run(end->text) >= fence_length)
            fence_length = longest_backtick_run(end->text) + 1;
    const char *fence = repeated(document->arena, "`", fence_length);
    fprintf(out, "%*s%s\n", indent, "", fence);
    for (const Block *line = first; line < end; line++)
        fprintf(out, "%*s%s\n", indent, "", text_printable(document->arena, line->text));
    fprintf(out, "%*s%s\n", indent, "", fence);
    return end - first;
}

/* The cause, what to do, the lines to paste and what that saves. Returns how many of those lines
 * followed the block. */
static ptrdiff_t print_item(const Document *document, FILE *out, const Block *block, int number)
{
    Arena *arena = document->arena;
    const Item *item = block->item;
    int indent = fprintf(out, "%d. ", number);
    const char *cause =
        !item ? block->text
              : arena_printf(arena, "%s%s: %s", item->name,
                             item->cost ? arena_printf(arena, " (%s)", item->cost) : "",
                             item->evidence);
    fprintf(out, "%s\n", safe_text(arena, cause, item ? IN_ITEM : AT_LINE_START));
    if (item && item->advice)
        fprintf(out, "\n%*s%s: %s\n", indent, "", item->lead_in,
                safe_text(arena, item->advice, IN_ITEM));
    ptrdiff_t lines = 0;
    if (block + 1 < document->blocks.items + document->blocks.count &&
        block[1].kind == BLOCK_CODE) {
        fputc('\n', out);
        lines = print_code(document, out, block + 1, indent);
    }
    if (item && item->saving)
        fprintf(out, "\n%*s%s\n", indent, "", safe_text(arena, item->saving, AT_LINE_START));
    return lines;
}

void render_markdown(const Document *document, FILE *out)
{
    Arena *arena = document->arena;
    int item_number = 0;
    ARRAY_EACH (block, &document->blocks) {
        bool follows = block != document->blocks.items;
        if (follows && !(block->kind == BLOCK_NOTE && block[-1].kind == BLOCK_NOTE))
            fputc('\n', out);
        switch (block->kind) {
        case BLOCK_LEAD:
        case BLOCK_HEADING:
            item_number = 0;
            fprintf(out, block->kind == BLOCK_LEAD ? "**%s**\n" : "### %s\n",
                    safe_text(arena, block->text, IN_LINE));
            break;
        case BLOCK_PARAGRAPH:
        case BLOCK_NOTE:
            fprintf(out, "%s%s\n", block->kind == BLOCK_NOTE ? "- " : "",
                    safe_text(arena, block->text, AT_LINE_START));
            break;
        case BLOCK_ITEM:
            block += print_item(document, out, block, ++item_number);
            break;
        case BLOCK_CODE:
            block += print_code(document, out, block, 0) - 1;
            break;
        case BLOCK_TABLE:
            print_table(arena, out, block->table);
            break;
        }
    }
    fprintf(out, "\nFrom `firstcall %s`, version " FIRSTCALL_VERSION ".\n", document->command);
}
