#include "rules/finding.h"

#include "base/text.h"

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
    finding_add_command(
        arena, finding,
        value ? arena_printf(arena, "export %s=%s", name, text_shell_word(arena, value))
              : arena_printf(arena, "unset %s", name));
}
