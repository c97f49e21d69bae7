/* Completion for bash and zsh. Bash gets tables, which completion.bash goes by. */
#include <stdio.h>

#include "base/text.h"
#include "manual.h"

static void write_bash_options(Arena *arena, const Command *command)
{
    static const char *const kinds[] = {
        [VALUE_NONE] = "none", [VALUE_FREE] = "free",           [VALUE_WORDS] = "words",
        [VALUE_FILE] = "file", [VALUE_DIRECTORY] = "directory",
    };
    printf("    %s)\n        operands=%s\n        options=(\n", command->name,
           command->takes_program    ? "program"
           : takes_operands(command) ? "file"
                                     : "none");
    for (const Option *option = command_options(arena, command); option->name; option++) {
        Value value = value_of(arena, command, option);
        printf("            '--%s -%c %s %s'\n", option->name,
               option->letter ? option->letter : '-', kinds[value.kind],
               text_join(arena, &value.words, " "));
    }
    puts("        )\n        ;;");
}

void write_bash_tables(Arena *arena)
{
    Strings names = {0};
    for (const Command *const *command = commands; *command; command++)
        *ARRAY_PUSH(arena, &names) = (*command)->name;
    printf("_firstcall_tables() {\n    commands='%s'\n    case $1 in\n",
           text_join(arena, &names, " "));
    for (const Command *const *command = commands; *command; command++)
        write_bash_options(arena, *command);
    puts("    esac\n}");
}

/* For the inside of an _arguments or _describe specification, in single quotes. */
static const char *zsh_escaped(Arena *arena, const char *text)
{
    char *escaped = arena_alloc(arena, strlen(text) + 1, 4), *out = escaped;
    for (; *text; text++) {
        if (strchr("[]:\\$`", *text))
            *out++ = '\\';
        if (*text == '\'')
            out = stpcpy(out, "'\\'");
        *out++ = (char)(*text == '\n' ? ' ' : *text);
    }
    return escaped;
}

static const char *zsh_value(Arena *arena, const Command *command, const Option *option)
{
    Value value = value_of(arena, command, option);
    const char *action = value.kind == VALUE_FILE        ? "_files"
                         : value.kind == VALUE_DIRECTORY ? "_files -/"
                                                         : " ";
    if (value.kind == VALUE_WORDS)
        action = arena_printf(arena, "(%s)", text_join(arena, &value.words, " "));
    return option->value ? arena_printf(arena, ":%s:%s", zsh_escaped(arena, option->value), action)
                         : "";
}

static void write_zsh_options(Arena *arena, const Command *command)
{
    /* -A stops taking options at the program's name. */
    printf("%s)\n    _arguments -s -S%s", command->name, command->takes_program ? " -A '-*'" : "");
    for (const Option *option = command_options(arena, command); option->name; option++) {
        const char *rest = arena_printf(arena, "[%s]%s", zsh_escaped(arena, option->help),
                                        zsh_value(arena, command, option));
        const char *again = option->value ? "*" : "";
        printf(" \\\n        '%s--%s%s%s'", again, option->name, option->value ? "=" : "", rest);
        if (option->letter)
            printf(" \\\n        '%s-%c%s%s'", again, option->letter, option->value ? "+" : "",
                   rest);
    }
    if (takes_operands(command))
        printf(" \\\n        '%s'",
               command->takes_program ? "*:::program:_firstcall_program" : "*:file:_files");
    puts("\n    ;;");
}

void write_zsh_completion(Arena *arena)
{
    puts("#compdef firstcall\n\n"
         "_firstcall_program() {\n"
         "    while ((CURRENT > 1)) && [[ $words[1] == *=* ]]; do\n"
         "        shift words\n"
         "        ((CURRENT--))\n"
         "    done\n"
         "    _normal\n"
         "}\n\n"
         "local -a subcommands=(");
    for (const Command *const *command = commands; *command; command++)
        printf("    '%s:%s'\n", (*command)->name, zsh_escaped(arena, (*command)->summary));
    puts(")\n"
         "if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then\n"
         "    _arguments '--help[list the commands]' '--version[print the version]'\n"
         "    return\n"
         "elif ((CURRENT == 2)) || [[ $CURRENT == 3 && $words[2] == (help|--help) ]]; then\n"
         "    _describe command subcommands\n"
         "    return\n"
         "fi\n"
         "shift words\n"
         "((CURRENT--))\n"
         "case $words[1] in");
    for (const Command *const *command = commands; *command; command++)
        write_zsh_options(arena, *command);
    puts("*) return 1 ;;\nesac");
}
