#include "rules/finding.h"

#include "base/text.h"

void finding_set_variable(Arena *arena, Finding *finding, const char *name, const char *value)
{
    *ARRAY_PUSH(arena, &finding->remedy.settings) = (Setting){name, value};
    const char *line =
        value ? arena_printf(arena, "export %s=%s", name, text_shell_word(arena, value))
              : arena_printf(arena, "unset %s", name);
    finding->command =
        finding->command ? arena_printf(arena, "%s; %s", finding->command, line) : line;
}
