#include "cli/command.h"

static int run_try(Arena *arena, const Arguments *arguments, Error *error)
{
    (void)arena;
    error_set(error, "%s is not implemented", arguments->command->name);
    return EXIT_TROUBLE;
}

const Command command_try = {
    .name = "try",
    .summary = "not implemented",
    .usage = "",
    .description = "",
    .options = (const Option[]){{0}},
    .run = run_try,
};
