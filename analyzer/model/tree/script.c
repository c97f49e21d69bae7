#include "model/tree/script.h"

#include "base/text.h"
#include "bash.h"
#include "model/process/program.h"

static bool is_top_level(const SampledStack *frame)
{
    return text_equal(frame->function->name, BASH_TOP_LEVEL);
}

/* Whether the file's author wrote the function. conda's function comes from an eval, so bash
 * reports it as the file's too. */
static bool is_own_function(const SampledStack *frame, const SampledStack *top)
{
    return text_equal(frame->function->file->path, top->function->file->path) && frame->line &&
           frame->line <= top->line && program_kind_by_name(frame->function->name) != KIND_CONDA;
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each sourced file */
const ScriptLine *script_line_of(Arena *arena, const SampledStack *frames)
{
    const SampledStack *functions[SAMPLED_MOST_FRAMES], *top = frames;
    size_t count = 0;
    if (!frames || frames->function->file->kind != CODE_SHELL)
        return NULL;
    for (; top && !is_top_level(top); top = top->caller)
        functions[count++] = top;
    /* Nobody can open the file of `source <(...)`. */
    if (!top || !top->line || text_starts_with(top->function->file->path, "/dev/"))
        return top ? script_line_of(arena, top->caller) : NULL;
    const SampledStack *own = top;
    while (count && is_own_function(functions[count - 1], top))
        own = functions[--count];
    ScriptLine *line = ARENA_NEW(arena, ScriptLine);
    *line = (ScriptLine){arena_strdup(arena, top->function->file->path), own->line,
                         count ? arena_strdup(arena, functions[count - 1]->function->name) : NULL,
                         script_line_of(arena, top->caller)};
    return line;
}

bool script_line_equal(const ScriptLine *a, const ScriptLine *b)
{
    return a && b ? a->number == b->number && text_equal(a->file, b->file) : a == b;
}

const ScriptLine *script_line_outermost(const ScriptLine *line)
{
    while (line->from)
        line = line->from;
    return line;
}

const char *script_line_text(Arena *arena, const ScriptLine *line, bool with_path)
{
    return arena_printf(arena, "%s:%lld", with_path ? line->file : text_basename(line->file),
                        (long long)line->number);
}
