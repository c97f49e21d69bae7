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

/* Mail and word processors turn "--" into a dash, and other tools take "-format". Read as letters,
 * "-output" would name the directory "utput". A plural, as in --ranks, is the same option. */
static char *properly_spelt(Arena *arena, const struct option *table, char *word)
{
    static const char en_dash[] = "\xe2\x80\x93", em_dash[] = "\xe2\x80\x94";
    const char *name = word;
    while (*name == '-' || text_starts_with(name, en_dash) || text_starts_with(name, em_dash))
        name += *name == '-' ? 1 : strlen(en_dash);
    if (name == word || text_equal(word, "-"))
        return word;
    const char *rest = name + strcspn(name, "=");
    const char *bare = arena_strndup(arena, name, (size_t)(rest - name));
    for (; table->name; table++)
        if (text_equal(bare, table->name) ||
            text_equal(bare, arena_printf(arena, "%ss", table->name)))
            return arena_printf(arena, "--%s%s", table->name, rest);
    if (!*name)
        return arena_strdup(arena, "--");
    return *word == '-' ? word : arena_printf(arena, "-%s", name);
}

/* Takes -o=FILE, and the ~ that a shell leaves in --output=~/FILE. */
static const char *value_given(Arena *arena, const Option *option, const char *word)
{
    if (!option->value)
        return "";
    const char *value = optarg + (optarg == word + 2 && *optarg == '='), *home = getenv("HOME");
    bool is_path = strstr("DIR FILE PATH", option->value);
    if (is_path && home && (text_equal(value, "~") || text_starts_with(value, "~/")))
        return arena_printf(arena, "%s%s", home, value + 1);
    return value;
}

static bool refuse_option(Arena *arena, const Command *command, const char *word, Error *error)
{
    const char *name = word + strspn(word, "-");
    for (const Option *option = command->options; option->name; option++) {
        if (!option->value && text_starts_with(name, arena_printf(arena, "%s=", option->name)))
            return FAIL(error, "--%s takes no value", option->name);
        if (!text_equal(option->name, "format"))
            continue;
        Strings formats = output_formats(arena, command->name);
        ARRAY_EACH (format, &formats)
            if (text_equal(*format, name))
                return FAIL(error, "unknown option %s; write --format %s", word, name);
    }
    return FAIL(error, "unknown option %s; see 'firstcall %s --help'", word, command->name);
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
        char **next = &argv[optind ? optind : 1];
        const char *word = *next = *next ? properly_spelt(arena, table, *next) : NULL;
        int code = getopt_long(argc, argv, letters, table, NULL);
        if (code == -1 || !word)
            break;
        if (code == ':')
            return FAIL(error, "%s needs a value; see 'firstcall %s --help'", word, command->name);
        if (code == '?')
            return refuse_option(arena, command, word, error);
        *wants_help |= code == 'h';
        if (code == OPERAND_CODE)
            *ARRAY_PUSH(arena, &arguments->operands) = optarg;
        for (size_t i = 0; i < count; i++)
            if (code == option_code(command, i))
                *ARRAY_PUSH(arena, &arguments->values[i]) =
                    value_given(arena, &command->options[i], word);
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
