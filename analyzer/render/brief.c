/* Chooses the blocks of a short reply, and makes the names in them plain. */
#include "base/text.h"
#include "document/names.h"
#include "render/render.h"

enum {
    SCREEN_LINES = 30,
    LONGEST_MORE = 300,   /* characters; a longer command is not repeated */
    LONG_CODE = 200,      /* a longer line to paste may be left to --details */
    LEAST_SHORTENED = 90, /* characters that are left of a text, however little room there is */
    MOST_SHOWN = 60       /* blocks: twice what a screen could hold */
};

typedef struct {
    const Document *document;
    Block *blocks; /* a copy of the document's */
    bool *shown;
    bool is_cut; /* part of a block that is shown is missing */
} Screen;

static const char *plain(Arena *arena, const char *text)
{
    return text ? names_plain(arena, text) : NULL;
}

static Block with_plain_names(Arena *arena, Block block)
{
    if (block.kind != BLOCK_CODE)
        block.text = plain(arena, block.text);
    if (block.item) {
        Item *item = ARENA_NEW(arena, Item);
        *item = *block.item;
        item->evidence = plain(arena, item->evidence);
        item->advice = plain(arena, item->advice);
        block.item = item;
    }
    if (block.table) {
        Table *table = ARENA_NEW(arena, Table);
        *table = (Table){block.table->columns, block.table->column_count, {0}};
        ARRAY_EACH (cell, &block.table->cells)
            *ARRAY_PUSH(arena, &table->cells) = plain(arena, *cell);
        block.table = table;
    }
    return block;
}

static Document shown_part(const Screen *screen)
{
    Document brief = *screen->document;
    brief.blocks = (__typeof__(brief.blocks)){0};
    for (size_t i = 0; i < screen->document->blocks.count; i++)
        if (screen->shown[i])
            *ARRAY_PUSH(brief.arena, &brief.blocks) = screen->blocks[i];
    if (brief.blocks.count == screen->document->blocks.count && !screen->is_cut)
        brief.more = NULL;
    else if (brief.more && strlen(brief.more) > LONGEST_MORE)
        brief.more = "add --details to the same command";
    return brief;
}

static bool fits(const Screen *screen)
{
    Document brief = shown_part(screen);
    return render_text_lines(&brief) <= SCREEN_LINES;
}

/* A heading goes with the block after it, and lines to paste with the block before them. */
static size_t end_of_group(const Screen *screen, size_t first)
{
    size_t count = screen->document->blocks.count, end = first + 1;
    end += end < count && screen->blocks[first].kind == BLOCK_HEADING;
    while (end < count && screen->blocks[end].kind == BLOCK_CODE)
        end++;
    return end;
}

static void show(Screen *screen, size_t first, size_t end, bool shown)
{
    for (size_t i = first; i < end; i++)
        screen->shown[i] = shown;
}

/* Part of a command would do harm if pasted, so the longest group of lines to paste is left out
 * whole. */
static bool leave_out_longest_code(Screen *screen)
{
    size_t best = 0, most = LONG_CODE;
    for (size_t first = 0, end; first < screen->document->blocks.count; first = end) {
        size_t length = 0;
        end = end_of_group(screen, first);
        for (size_t i = first; i < end && screen->shown[i]; i++)
            if (screen->blocks[i].kind == BLOCK_CODE)
                length += (size_t)larger((int64_t)strlen(screen->blocks[i].text), LONG_CODE / 2);
        best = length > most ? end : best;
        most = length > most ? length : most;
    }
    if (!best)
        return false;
    while (best && screen->blocks[best - 1].kind == BLOCK_CODE)
        screen->shown[--best] = false;
    screen->blocks[best] =
        (Block){BLOCK_NOTE, .text = "What to paste is too long for this screen: see --details."};
    return screen->shown[best] = screen->is_cut = true;
}

/* Takes a fifth off the end of the longest text, between words if it can. */
static bool shorten_longest_text(Screen *screen)
{
    Block *longest = NULL;
    for (size_t i = 0; i < screen->document->blocks.count; i++) {
        Block *block = &screen->blocks[i];
        if (screen->shown[i] && block->text && block->kind != BLOCK_CODE &&
            text_width(block->text) > (longest ? text_width(longest->text) : LEAST_SHORTENED))
            longest = block;
    }
    if (!longest)
        return false;
    size_t length = text_bytes_within(longest->text, text_width(longest->text) * 4 / 5);
    const char *space = memrchr(longest->text, ' ', length);
    if (space && (size_t)(space - longest->text) > length / 2)
        length = (size_t)(space - longest->text);
    longest->text = arena_printf(screen->document->arena, "%.*s [...]", (int)length, longest->text);
    return screen->is_cut = true;
}

/* What must be shown is shortened to fit. Anything else is shown whole, or not at all. */
static void show_priority(Screen *screen, Priority priority, bool is_limited)
{
    size_t tried = 0;
    for (size_t first = 0, end; first < screen->document->blocks.count; first = end) {
        end = end_of_group(screen, first);
        if (screen->document->blocks.items[first].priority != priority)
            continue;
        bool may_drop = is_limited && priority != PRIORITY_ANSWER;
        show(screen, first, end, !may_drop || ++tried <= MOST_SHOWN);
        if (may_drop && screen->shown[first] && !fits(screen))
            show(screen, first, end, false);
    }
    while (is_limited && priority == PRIORITY_ANSWER && !fits(screen) &&
           (leave_out_longest_code(screen) || shorten_longest_text(screen)))
        continue;
}

static bool shows_all(const Screen *screen, Priority priority)
{
    for (size_t i = 0; i < screen->document->blocks.count; i++)
        if (screen->blocks[i].priority == priority && !screen->shown[i])
            return false;
    return true;
}

Document render_brief(const Document *document, void (*print)(const Document *, FILE *))
{
    Arena *arena = document->arena;
    size_t count = document->blocks.count;
    if (document->in_full) {
        Document whole = *document;
        whole.more = NULL;
        return whole;
    }
    Screen screen = {document, arena_alloc(arena, count, sizeof(Block)),
                     arena_alloc(arena, count, sizeof(bool)), false};
    for (size_t i = 0; i < count; i++) {
        Block block = document->blocks.items[i];
        screen.blocks[i] =
            block.priority == PRIORITY_DETAIL ? block : with_plain_names(arena, block);
    }
    for (Priority priority = PRIORITY_ANSWER; priority < PRIORITY_DETAIL; priority++)
        if (priority != PRIORITY_THIRD_FINDING || shows_all(&screen, PRIORITY_SECOND_FINDING))
            show_priority(&screen, priority, print == render_text);
    return shown_part(&screen);
}
