/* What may follow an option, going by what its help calls the value. */
#include "base/text.h"
#include "cli/output.h"
#include "manual.h"

static const struct {
    const char *name;
    ValueKind kind;
    const char *words;
} values[] = {
    {"DIR", VALUE_DIRECTORY, NULL},
    {"PATH", VALUE_DIRECTORY, NULL},
    {"FILE", VALUE_FILE, NULL},
    {"MODE", VALUE_WORDS, "audit preload"},
    {"GPUS", VALUE_WORDS, "sm_60 sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120"},
};

Value value_of(Arena *arena, const Command *command, const Option *option)
{
    if (text_equal(option->name, "format"))
        return (Value){VALUE_WORDS, output_formats(arena, command->name)};
    Value value = {.kind = option->value ? VALUE_FREE : VALUE_NONE};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (!text_equal(values[i].name, option->value))
            continue;
        value.kind = values[i].kind;
        for (char *rest = values[i].words ? arena_strdup(arena, values[i].words) : NULL; rest;)
            *ARRAY_PUSH(arena, &value.words) = strsep(&rest, " ");
    }
    return value;
}

bool takes_operands(const Command *command)
{
    return *command->usage && !text_ends_with(command->usage, "[OPTION]...");
}
