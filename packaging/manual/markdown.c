/* docs/commands.md */
#include <stdio.h>

#include "base/text.h"
#include "manual.h"

enum {
    COMMON_FROM_COMMANDS = 3
};

static void put_text(const char *text, bool in_cell)
{
    bool literal = false;
    for (; *text; text++) {
        literal ^= *text == '`';
        if ((in_cell && *text == '|') || (!literal && strchr("*<\\", *text)))
            putchar('\\');
        putchar(in_cell && *text == '\n' ? ' ' : *text);
    }
}

static void heading(const char *title)
{
    printf("\n## %s\n", title);
}

static void paragraph(const char *text)
{
    putchar('\n');
    put_text(text, false);
    putchar('\n');
}

static void verbatim(const char *lines)
{
    size_t indent = strspn(lines, " ");
    for (const char *line = lines; *line; line += *line == '\n') {
        line += smaller((int64_t)indent, (int64_t)strspn(line, " "));
        int length = (int)strcspn(line, "\n");
        printf("\n    %.*s", length, line);
        line += length;
    }
    putchar('\n');
}

static void terms(const char *kind, const Terms *list)
{
    printf("\n| %s | meaning |\n|---|---|\n", kind);
    ARRAY_EACH (term, list) {
        fputs("| ", stdout);
        put_text(term->name, true);
        fputs(" | ", stdout);
        put_text(term->meaning, true);
        puts(" |");
    }
}

static const Style markdown = {heading, paragraph, verbatim, terms};

static bool has_term(const Terms *list, const Term *wanted)
{
    ARRAY_EACH (term, list)
        if (text_equal(term->name, wanted->name) && text_equal(term->meaning, wanted->meaning))
            return true;
    return false;
}

/* The options that several commands have with the same meaning, which the page explains once. */
static Terms common_options(Arena *arena)
{
    Terms common = {0};
    for (const Command *const *command = commands; *command; command++) {
        Terms options = option_terms(arena, *command);
        ARRAY_EACH (option, &options) {
            int count = 0;
            for (const Command *const *other = commands; *other; other++) {
                Terms others = option_terms(arena, *other);
                count += has_term(&others, option);
            }
            if (count >= COMMON_FROM_COMMANDS && !has_term(&common, option))
                *ARRAY_PUSH(arena, &common) = *option;
        }
    }
    return common;
}

static void write_options(Arena *arena, const Command *command, const Terms *common)
{
    Terms options = option_terms(arena, command), own = {0};
    Strings shared = {0};
    ARRAY_EACH (option, &options) {
        const char *name = strstr(option->name, "`--") + 1;
        if (has_term(common, option))
            *ARRAY_PUSH(arena, &shared) =
                arena_printf(arena, "`%.*s`", (int)strcspn(name, " `"), name);
        else
            *ARRAY_PUSH(arena, &own) = *option;
    }
    terms("option", &own);
    paragraph(arena_printf(arena, "[Common options](#common-options): %s.",
                           text_join(arena, &shared, ", ")));
}

static void write_command(Arena *arena, const Command *command, const Terms *common)
{
    CommandFacts facts = facts_of(command);
    heading(command->name);
    write_synopsis(arena, &markdown, command);
    write_prose(arena, &markdown, command->description);
    write_options(arena, command, common);
    if (facts.statuses)
        paragraph(facts.statuses);
    if (facts.examples)
        write_prose(arena, &markdown, facts.examples);
    if (facts.guide)
        paragraph(arena_printf(arena, "See [%s](%s).", facts.guide, facts.guide));
}

void write_reference(Arena *arena)
{
    puts("<!-- `make docs` writes this page from analyzer/cli/ and packaging/manual/facts.c. -->\n"
         "# Commands and variables");
    Terms list = {0};
    for (const Command *const *command = commands; *command; command++)
        *ARRAY_PUSH(arena, &list) =
            (Term){arena_printf(arena, "[`%s`](#%s)", (*command)->name, (*command)->name),
                   (*command)->summary};
    terms("command", &list);
    paragraph("`firstcall --version` prints the version, and the formats that it reads and writes. "
              "Each command has a manual page too, such "
              "as\n`man firstcall-run`.");
    Terms common = common_options(arena);
    for (const Command *const *command = commands; *command; command++)
        write_command(arena, *command, &common);
    heading("Common options");
    terms("option", &common);
    heading("Exit status");
    paragraph(
        arena_printf(arena, "%s\nA command's section says where it differs.", usual_statuses));
    heading("Variables");
    write_variables(arena, &markdown);
}
