#include "cli/command.h"

#include <getopt.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/output.h"

enum {
    FIRST_LONG_CODE = 256,
    OPERAND_CODE = 1
};

static size_t option_count(const Command *command)
{
    size_t count = 0;
    while (command->options[count].name)
        count++;
    return count;
}

static int option_code(const Command *command, size_t index)
{
    char letter = command->options[index].letter;
    return letter ? letter : FIRST_LONG_CODE + (int)index;
}

static struct option *getopt_tables(Arena *arena, const Command *command, const char **letters)
{
    size_t count = option_count(command);
    struct option *table = arena_alloc(arena, count + 2, sizeof *table);
    *letters = command->takes_program ? "+:h" : "-:h";
    for (size_t i = 0; i < count; i++) {
        const Option *option = &command->options[i];
        table[i] = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, option_code(command, i)};
        if (option->letter)
            *letters =
                arena_printf(arena, "%s%c%s", *letters, option->letter, option->value ? ":" : "");
    }
    table[count] = (struct option){"help", no_argument, NULL, 'h'};
    return table;
}

bool arguments_parse(Arena *arena, const Command *command, int argc, char **argv,
                     Arguments *arguments, bool *wants_help, Error *error)
{
    size_t count = option_count(command);
    const char *letters;
    const struct option *table = getopt_tables(arena, command, &letters);
    *arguments = (Arguments){command, arena_alloc(arena, count, sizeof(Strings)), {0}};
    optind = 0;
    for (;;) {
        const char *word = argv[optind ? optind : 1];
        int code = getopt_long(argc, argv, letters, table, NULL);
        if (code == -1)
            break;
        if (code == ':')
            return FAIL(error, "%s needs a value; see 'firstcall %s --help'", word, command->name);
        if (code == '?')
            return FAIL(error, "unknown option %s; see 'firstcall %s --help'", word, command->name);
        *wants_help |= code == 'h';
        if (code == OPERAND_CODE)
            *ARRAY_PUSH(arena, &arguments->operands) = optarg;
        for (size_t i = 0; i < count; i++)
            if (code == option_code(command, i))
                *ARRAY_PUSH(arena, &arguments->values[i]) = optarg ? optarg : "";
    }
    for (int i = optind; i <= argc; i++)
        *ARRAY_PUSH(arena, &arguments->operands) = argv[i];
    arguments->operands.count--;
    return true;
}

const Strings *arguments_all(const Arguments *arguments, const char *name)
{
    static const Strings none;
    for (size_t i = 0; arguments->command->options[i].name; i++)
        if (strcmp(arguments->command->options[i].name, name) == 0)
            return &arguments->values[i];
    return &none;
}

const char *arguments_get(const Arguments *arguments, const char *name)
{
    const Strings *values = arguments_all(arguments, name);
    return values->count ? values->items[values->count - 1] : NULL;
}

const Option *command_options(Arena *arena, const Command *command)
{
    size_t count = option_count(command);
    Option *options = arena_alloc(arena, count + 2, sizeof *options);
    for (size_t i = 0; i < count; i++) {
        options[i] = command->options[i];
        if (!text_equal(options[i].name, "format"))
            continue;
        Strings names = output_formats(arena, command->name);
        names.items[0] = arena_printf(arena, "%s (the default)", names.items[0]);
        options[i].help =
            arena_printf(arena, "%s: %s", options[i].help, text_join(arena, &names, ", "));
    }
    options[count] = (Option){"help", 'h', NULL, "show this command's help"};
    return options;
}

static const char *option_label(Arena *arena, const Option *option)
{
    return arena_printf(arena, "%s--%s %s",
                        option->letter ? arena_printf(arena, "-%c, ", option->letter) : "    ",
                        option->name, option->value ? option->value : "");
}

static void print_options(Arena *arena, const Option *options)
{
    int64_t width = 0;
    for (const Option *option = options; option->name; option++)
        width = larger(width, (int64_t)strlen(option_label(arena, option)));
    for (const Option *option = options; option->name; option++)
        printf("  %-*s  %s\n", (int)width, option_label(arena, option), option->help);
}

void command_print_help(Arena *arena, const Command *command)
{
    const char *label = "Usage:";
    for (const char *form = command->usage; form; label = "   or:") {
        printf("%s firstcall %s %.*s\n", label, command->name, (int)strcspn(form, "\n"), form);
        form = strchr(form, '\n') ? strchr(form, '\n') + 1 : NULL;
    }
    printf("\n%s\n\nOptions:\n", command->description);
    print_options(arena, command_options(arena, command));
}
