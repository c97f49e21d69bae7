#include "base/text.h"
#include "cli/output.h"
#include "manual.h"

const Command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "cli/commands.def"
#undef COMMAND
    NULL};

static bool write_file(Arena *arena, const char *name)
{
    for (const Command *const *command = commands; *command; command++)
        if (text_equal(name, arena_printf(arena, "firstcall-%s.1", (*command)->name))) {
            write_manual_page(arena, *command);
            return true;
        }
    if (text_equal(name, "firstcall.1"))
        write_manual_page(arena, NULL);
    else if (text_equal(name, "commands.md"))
        write_reference(arena);
    else if (text_equal(name, "tables.bash"))
        write_bash_tables(arena);
    else if (text_equal(name, "_firstcall"))
        write_zsh_completion(arena);
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    Arena arena = {0};
    bool written = argc == 2 && write_file(&arena, argv[1]);
    arena_free(&arena);
    Error error = {"name one of firstcall.1, firstcall-COMMAND.1, commands.md, tables.bash and "
                   "_firstcall"};
    if (written && output_flush(&error))
        return EXIT_SUCCESS;
    notice("%s", error.message);
    return EXIT_TROUBLE;
}
