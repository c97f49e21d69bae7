#include <stdio.h>

#include "base/text.h"
#include "cli/output.h"
#include "cli/take_over.h"
#include "format.h"
#include "launch/handover.h"
#include "store/bundle_file.h"

static const Command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "cli/commands.def"
#undef COMMAND
    NULL};

static void print_overview(FILE *out)
{
    fputs("Usage: firstcall COMMAND [OPTION]...\n\n"
          "Tells why a GPU program is slow to start, which library is to blame, and what to "
          "change.\n\nCommands:\n",
          out);
    for (const Command *const *command = commands; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\nStart with 'firstcall run -- PROGRAM'. 'firstcall COMMAND --help' tells more, and\n"
          "'firstcall --version' gives the version.\n",
          out);
}

static void print_version(void)
{
    printf("firstcall " FIRSTCALL_VERSION "\n"
           "recordings: writes format %d, and reads every format up to that\n"
           "bundles: writes format %d, and reads every format up to that\n",
           FORMAT_VERSION, BUNDLE_FORMAT);
}

static const Command *find_command(Arena *arena, const char *name, Error *error)
{
    Strings names = {0};
    for (const Command *const *command = commands; *command; command++) {
        if (text_equal((*command)->name, name))
            return *command;
        *ARRAY_PUSH(arena, &names) = (*command)->name;
    }
    error_set(error, "'%s' is not a command; there are %s. %s", name,
              text_join(arena, &names, ", "),
              *name == '-' ? "Options go after the command"
                           : "To record a program, use 'firstcall run -- PROGRAM'");
    return NULL;
}

static int finish_printing(Error *error)
{
    return output_flush(error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}

static int dispatch(Arena *arena, int argc, char **argv, Error *error)
{
    if (text_equal(argv[0], "--version") || text_equal(argv[0], "-V") ||
        text_equal(argv[0], "version")) {
        print_version();
        return finish_printing(error);
    }
    bool wants_help =
        text_equal(argv[0], "--help") || text_equal(argv[0], "-h") || text_equal(argv[0], "help");
    if (wants_help && argc == 1) {
        print_overview(stdout);
        return finish_printing(error);
    }
    const Command *command = find_command(arena, argv[wants_help], error);
    Arguments arguments;
    if (!command || (!wants_help &&
                     !arguments_parse(arena, command, argc, argv, &arguments, &wants_help, error)))
        return EXIT_TROUBLE;
    if (!wants_help)
        return command->run(arena, &arguments, error);
    command_print_help(arena, command);
    return finish_printing(error);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_TROUBLE;
    }
    if (text_equal(argv[1], HANDOVER_OPTION))
        return take_over(argc - 2, argv + 2);
    Arena arena = {0};
    Error error = {""};
    int status = dispatch(&arena, argc - 1, argv + 1, &error);
    if (error.message[0])
        notice("%s", error.message);
    arena_free(&arena);
    return status;
}
