#include "findings/finding.h"

#include "base/text.h"

static const struct {
    const char *name;
    unsigned traits;
} kinds[FINDING_COUNT] = {
#define FINDING(constant, rule, id, scope, traits) [FINDING_##constant] = {id, traits},
#include "findings/findings.def"
#undef FINDING
};

const char *finding_name(FindingId id)
{
    return kinds[id].name;
}

bool finding_blames_loader(FindingId id)
{
    return kinds[id].traits & BLAMES_LOADER;
}

Owner finding_owner(const Finding *finding)
{
    return finding->owner.kind ? finding->owner : owner_library(finding->library);
}

void finding_add_command(Arena *arena, Finding *finding, const char *line)
{
    finding->command =
        finding->command ? arena_printf(arena, "%s; %s", finding->command, line) : line;
}

void finding_say(Arena *arena, const char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *sentence = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    *text = *text ? arena_printf(arena, "%s %s", *text, sentence) : sentence;
}

void finding_set_variable(Arena *arena, Finding *finding, const char *name, const char *value)
{
    *ARRAY_PUSH(arena, &finding->remedy.settings) = (Setting){name, value};
}

void finding_set_cache(Arena *arena, Finding *finding, const char *name, const char *parent,
                       const char *place)
{
    finding->remedy.cache_parent = parent;
    finding->remedy.cache_variable = name;
    finding->remedy.cache_place = arena_printf(arena, "\"%s\"", place);
    finding->remedy.fills_cache = true;
}
