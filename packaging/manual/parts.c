#include "base/text.h"
#include "manual.h"

void write_synopsis(Arena *arena, const Style *style, const Command *command)
{
    Strings forms = {0};
    for (char *rest = arena_strdup(arena, command->usage); rest;) {
        const char *form = strsep(&rest, "\n");
        *ARRAY_PUSH(arena, &forms) =
            arena_printf(arena, "firstcall %s%s%s", command->name, *form ? " " : "", form);
    }
    style->verbatim(text_join(arena, &forms, "\n"));
}

/* As in --help, an empty line ends a paragraph, and indented lines stand as they are. */
void write_prose(Arena *arena, const Style *style, const char *text)
{
    Strings lines = {0};
    for (char *rest = arena_printf(arena, "%s\n", text); rest;) {
        const char *line = strsep(&rest, "\n");
        bool indented = lines.count && lines.items[0][0] == ' ';
        if (lines.count && (!*line || (*line == ' ') != indented)) {
            (indented ? style->verbatim : style->paragraph)(text_join(arena, &lines, "\n"));
            lines.count = 0;
        }
        if (*line)
            *ARRAY_PUSH(arena, &lines) = line;
    }
}

static Term option_term(Arena *arena, const Option *option)
{
    Term term = {arena_printf(arena, "`--%s%s%s`", option->name, option->value ? " " : "",
                              option->value ? option->value : ""),
                 option->help};
    if (option->letter)
        term.name = arena_printf(arena, "`-%c`, %s", option->letter, term.name);
    return term;
}

Terms option_terms(Arena *arena, const Command *command)
{
    Terms terms = {0};
    for (const Option *option = command_options(arena, command); option->name; option++)
        *ARRAY_PUSH(arena, &terms) = option_term(arena, option);
    return terms;
}

void write_terms(Arena *arena, const Style *style, const char *kind, const Term *terms)
{
    Terms list = {0};
    for (; terms->name; terms++)
        *ARRAY_PUSH(arena, &list) = *terms;
    style->terms(kind, &list);
}

void write_variables(Arena *arena, const Style *style)
{
    static const char *const names[] = {
#define VARIABLE(name) #name,
#include "variables.def"
#undef VARIABLE
    };
    style->paragraph("The shim reads these, in the program that it records.");
    write_terms(arena, style, "variable", recording_variables);
    style->paragraph("The `firstcall` command reads these.");
    write_terms(arena, style, "variable", command_variables);
    style->paragraph(internal_variables);
    Strings kept = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        *ARRAY_PUSH(arena, &kept) = names[i];
    style->paragraph(arena_printf(
        arena, "Of the program's environment, a recording keeps these variables alone:\n`%s`.",
        text_join(arena, &kept, "`, `")));
}
