#include "recording/arguments.h"

#include <inttypes.h>

#include "base/text.h"

bool argument_is_hidden(const char *word)
{
    return text_ends_with(word, ARGUMENT_HIDDEN);
}

bool argument_matches(const char *recorded, const char *typed)
{
    return argument_is_hidden(recorded)
               ? strncmp(recorded, typed, strlen(recorded) - strlen(ARGUMENT_HIDDEN)) == 0
               : text_equal(recorded, typed);
}

const char *argument_cut(Arena *arena, const char *word, size_t allowed)
{
    return allowed >= strlen(word)
               ? word
               : arena_printf(arena, "%.*s" ARGUMENT_HIDDEN, (int)allowed, word);
}

const char *arguments_fingerprint(Arena *arena, const Strings *command)
{
    return arena_printf(arena, "%zu:%" PRIu32, command->count - 1,
                        allowed_hash(command->items + 1, command->count - 1));
}

static bool is_named_as_script(const char *word, bool is_certain)
{
    static const char suffixes[] =
        "py pyz sh bash csh ksh zsh sbatch slurm jl js lua pl R r rb tcl";
    const char *dot = strrchr(text_basename(word), '.');
    return !strpbrk(word, "\n=:@") &&
           ((dot && allowed_among(suffixes, dot + 1, strlen(dot + 1))) ||
            (is_certain && (*word == '/' || text_starts_with(word, "./"))));
}

ArgumentScan arguments_begin(const char *program)
{
    return allowed_begin(text_basename(program), is_named_as_script);
}

/* The value stays if a recording would keep it. */
static const char *hide_setting(Arena *arena, const char *setting)
{
    static const char names[] =
#define VARIABLE(name) #name " "
#include "variables.def"
#undef VARIABLE
        ;
    size_t length = strcspn(setting, "=");
    return allowed_among(names, setting, length) ? setting
                                                 : argument_cut(arena, setting, length + 1);
}

Strings arguments_hide(Arena *arena, const Strings *command)
{
    Strings hidden = {0};
    size_t at = 0;
    for (; at < command->count && strchr(command->items[at], '='); at++)
        *ARRAY_PUSH(arena, &hidden) = hide_setting(arena, command->items[at]);
    if (at == command->count)
        return hidden;
    ArgumentScan scan = arguments_begin(command->items[at]);
    *ARRAY_PUSH(arena, &hidden) = command->items[at];
    while (++at < command->count)
        *ARRAY_PUSH(arena, &hidden) =
            argument_cut(arena, command->items[at], allowed_bytes(&scan, command->items[at]));
    return hidden;
}
