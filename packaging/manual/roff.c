/* The manual pages. */
#include <ctype.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "manual.h"

static void put_lines(const char *text, bool with_literals)
{
    bool literal = false;
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout);
        if (*at == '`' && with_literals)
            fputs((literal = !literal) ? "\\fB" : "\\fR", stdout);
        else if (strchr("\\-'~^", *at))
            fputs(*at == '\\'   ? "\\e"
                  : *at == '-'  ? "\\-"
                  : *at == '\'' ? "\\(aq"
                  : *at == '~'  ? "\\(ti"
                                : "\\(ha",
                  stdout);
        else
            putchar(*at);
    }
    putchar('\n');
}

static bool opens_section;

static void begin_paragraph(void)
{
    if (!opens_section)
        puts(".PP");
    opens_section = false;
}

static void heading(const char *title)
{
    printf(".SH \"%s\"\n", title);
    opens_section = true;
}

static void paragraph(const char *text)
{
    begin_paragraph();
    put_lines(text, true);
}

static void verbatim(const char *lines)
{
    begin_paragraph();
    puts(".nf");
    put_lines(lines, false);
    puts(".fi");
}

static void terms(const char *kind, const Terms *list)
{
    (void)kind;
    opens_section = false;
    ARRAY_EACH (term, list) {
        puts(".TP");
        put_lines(term->name, true);
        put_lines(term->meaning, true);
    }
}

static const Style roff = {heading, paragraph, verbatim, terms};

static void begin_page(Arena *arena, const char *name, const char *summary)
{
    char *title = arena_strdup(arena, name);
    for (char *at = title; *at; at++)
        *at = (char)toupper(*at);
    const char *epoch = getenv("SOURCE_DATE_EPOCH");
    char date[32];
    strftime(date, sizeof date, "%Y-%m-%d",
             gmtime(&(time_t){epoch ? strtoll(epoch, NULL, 10) : time(NULL)}));
    printf(".TH %s 1 %s \"firstcall %s\" \"User Commands\"\n.nh\n.ad l\n", title, date,
           FIRSTCALL_VERSION);
    heading("NAME");
    paragraph(arena_printf(arena, "%s - %s", name, summary));
}

static void write_main_page(Arena *arena)
{
    begin_page(arena, "firstcall", "tell why a GPU program is slow to start");
    heading("SYNOPSIS");
    verbatim("firstcall COMMAND [OPTION]...\nfirstcall --help | --version\n"
             "LD_PRELOAD=libfirstcall.so FIRSTCALL_OUT=DIR PROGRAM [ARGUMENT]...");
    heading("DESCRIPTION");
    write_prose(arena, &roff, overview);
    heading("COMMANDS");
    Terms list = {0};
    for (const Command *const *command = commands; *command; command++)
        *ARRAY_PUSH(arena, &list) =
            (Term){arena_printf(arena, "`firstcall-%s`(1)", (*command)->name), (*command)->summary};
    terms("command", &list);
    heading("EXIT STATUS");
    paragraph(
        arena_printf(arena, "%s\nA command's own page says where it differs.", usual_statuses));
    heading("ENVIRONMENT");
    write_variables(arena, &roff);
    heading("FILES");
    paragraph("These are relative to the prefix that firstcall is installed under.");
    write_terms(arena, &roff, "file", installed_files);
    heading("SEE ALSO");
    paragraph("`ld.so`(8), `rtld-audit`(7)");
}

void write_manual_page(Arena *arena, const Command *command)
{
    if (!command) {
        write_main_page(arena);
        return;
    }
    CommandFacts facts = facts_of(command);
    begin_page(arena, arena_printf(arena, "firstcall-%s", command->name), command->summary);
    heading("SYNOPSIS");
    write_synopsis(arena, &roff, command);
    heading("DESCRIPTION");
    write_prose(arena, &roff, command->description);
    heading("OPTIONS");
    Terms options = option_terms(arena, command);
    terms("option", &options);
    heading("EXIT STATUS");
    paragraph(facts.statuses ? facts.statuses : usual_statuses);
    if (facts.examples) {
        heading("EXAMPLES");
        write_prose(arena, &roff, facts.examples);
    }
    heading("SEE ALSO");
    paragraph("`firstcall`(1), which lists the variables");
    if (facts.guide)
        paragraph(arena_printf(arena, "`share/doc/firstcall/docs/%s`, under firstcall's prefix",
                               facts.guide));
}
