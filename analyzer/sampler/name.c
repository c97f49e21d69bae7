#include "sampler/name.h"

#include "base/text.h"
#include "recording/arguments.h"

enum {
    SHORTEST_SECRET = 8,
    MOST_WORDS = 1024
};

static void add_value(WatchedProcess *process, const char *value)
{
    bool is_path = *value == '/' || text_starts_with(value, "./") || text_starts_with(value, "../");
    if (!is_path && strlen(value) >= SHORTEST_SECRET)
        *ARRAY_PUSH(&process->arena, &process->hidden_values) =
            arena_strdup(&process->arena, value);
}

static void read_values(WatchedProcess *process)
{
    FILE *line = fopen(arena_printf(&process->arena, "/proc/%d/cmdline", process->pid), "re");
    if (!line)
        return;
    ArgumentScan scan = arguments_begin(process->exe);
    char *word = NULL;
    for (size_t room = 0, i = 0; i < MOST_WORDS && getdelim(&word, &room, '\0', line) > 0; i++)
        if (i)
            add_value(process, word + allowed_bytes(&scan, word));
    free(word);
    fclose(line);
    process->has_read_values = true;
}

void name_hide_secrets(WatchedProcess *process, char *name, size_t size)
{
    if (!process->has_read_values)
        read_values(process);
    size_t kept = *name == '/' ? strlen(name) : allowed_title_bytes(name);
    ARRAY_EACH (value, &process->hidden_values) {
        const char *found = strstr(name, *value);
        kept = found && (size_t)(found - name) < kept ? (size_t)(found - name) : kept;
    }
    if (name[kept])
        snprintf(name + kept, size - kept, ARGUMENT_HIDDEN);
}
