#include "repeat/printed.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    TAIL_BYTES = 64 * 1024
};

typedef struct {
    size_t runs, latest_run;
} Count;

void printed_add_run(Arena *arena, Printed *printed, const char *log)
{
    FILE *file = fopen(log, "re");
    if (!file)
        return;
    printed->runs++;
    bool is_cut = fseek(file, -TAIL_BYTES, SEEK_END) == 0;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0; is_cut = false) {
        line[strcspn(line, "\n")] = '\0';
        if (is_cut)
            continue;
        void **slot = map_at(arena, &printed->lines, line);
        Count *count = *slot = *slot ? *slot : ARENA_NEW(arena, Count);
        count->runs += count->latest_run != printed->runs;
        count->latest_run = printed->runs;
        if (printed->runs == 1)
            *ARRAY_PUSH(arena, &printed->first_lines) = arena_strdup(arena, line);
    }
    free(line);
    fclose(file);
}

const char *printed_lost_line(const Printed *usual, const Printed *changed)
{
    if (usual->runs < 2 || !changed->runs)
        return NULL;
    ARRAY_EACH (line, &usual->first_lines) {
        const Count *count = map_get(&usual->lines, *line);
        if (count->runs == usual->runs && !map_get(&changed->lines, *line))
            return *line;
    }
    return NULL;
}
