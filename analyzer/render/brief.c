/* Chooses the blocks of a short reply. */
#include "render/render.h"

enum {
    SCREEN_LINES = 30
};

static Document up_to(const Document *document, Priority lowest)
{
    Document brief = *document;
    brief.blocks = (__typeof__(brief.blocks)){0};
    ARRAY_EACH (block, &document->blocks)
        if (block->priority <= lowest)
            *ARRAY_PUSH(document->arena, &brief.blocks) = *block;
    if (brief.blocks.count < document->blocks.count && document->more)
        document_add(&brief, BLOCK_PARAGRAPH, "More: %s", document->more);
    return brief;
}

Document render_brief(const Document *document, void (*print)(const Document *, FILE *))
{
    if (document->in_full || (print != render_text && print != render_markdown))
        return *document;
    Priority lowest = PRIORITY_DETAIL - 1;
    Document brief = up_to(document, lowest);
    while (print == render_text && lowest > PRIORITY_ANSWER &&
           render_text_lines(&brief) > SCREEN_LINES)
        brief = up_to(document, --lowest);
    return brief;
}
