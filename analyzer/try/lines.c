/* The shell lines that do what a trial did. */
#include "base/text.h"
#include "try/server.h"

/* A value is shell text, and NULL unsets the variable. */
typedef ARRAY(Setting) Assignments;

static Setting *find(const Assignments *assignments, const char *name)
{
    ARRAY_EACH (each, assignments)
        if (text_equal(each->name, name))
            return each;
    return NULL;
}

static void assign(Arena *arena, Assignments *assignments, const char *name, const char *text)
{
    Setting *old = find(assignments, name);
    *(old ? old : ARRAY_PUSH(arena, assignments)) = (Setting){name, text};
}

static const char *quoted(Arena *arena, const char *value)
{
    return value && *value ? text_shell_word(arena, value) : value;
}

static void add_entries(Arena *arena, Assignments *assignments, const Assignments *typed,
                        const char *name, const Additions *additions)
{
    if (!additions->first_text)
        return;
    const Setting *old = find(assignments, name);
    old = old ? old : find(typed, name);
    const char *first = additions->first_text;
    /* "$a" and "$b" read better as "$a$b". */
    bool joins = !old && text_ends_with(first, "\"");
    first = joins ? arena_strndup(arena, first, strlen(first) - 1) : first;
    const char *middle = !old
                             ? arena_printf(arena, "%s${%s:+:$%s}\"", joins ? "" : "\"", name, name)
                         : old->value && *old->value ? arena_printf(arena, ":%s", old->value)
                                                     : "";
    assign(arena, assignments, name,
           arena_printf(arena, "%s%s%s%s", first, middle, additions->last_text ? ":" : "",
                        additions->last_text ? additions->last_text : ""));
}

static Assignments assignments_of(Arena *arena, const Cures *parts, const Assignments *typed)
{
    Assignments assignments = {0};
    ARRAY_EACH (part, parts) {
        const Remedy *remedy = &part->remedy;
        ARRAY_EACH (setting, &remedy->settings)
            assign(arena, &assignments, setting->name, quoted(arena, setting->value));
        if (remedy->cache_place)
            assign(arena, &assignments, remedy->cache_variable, remedy->cache_place);
        add_entries(arena, &assignments, typed, "LD_LIBRARY_PATH", &part->search);
        add_entries(arena, &assignments, typed, "LD_PRELOAD", &part->preload);
    }
    return assignments;
}

static const char *command_line(Arena *arena, const Assignments *all, const Strings *arguments)
{
    Strings words = {0};
    ARRAY_EACH (each, all)
        if (!each->value)
            *ARRAY_PUSH(arena, &words) =
                arena_printf(arena, "%s-u %s", words.count ? "" : "env ", each->name);
    ARRAY_EACH (each, all)
        if (each->value)
            *ARRAY_PUSH(arena, &words) = arena_printf(arena, "%s=%s", each->name, each->value);
    *ARRAY_PUSH(arena, &words) = text_shell_line(arena, arguments);
    return text_join(arena, &words, " ");
}

void cure_write_lines(Arena *arena, const Cures *parts, const Benchmark *command, Cure *result)
{
    Assignments typed = {0};
    ARRAY_EACH (setting, &command->side.settings) {
        size_t length = strcspn(*setting, "=");
        assign(arena, &typed, arena_strndup(arena, *setting, length),
               quoted(arena, *setting + length + 1));
    }
    Assignments cured = assignments_of(arena, parts, &typed);
    ARRAY_EACH (part, parts)
        ARRAY_EACH (step, &part->steps)
            *ARRAY_PUSH(arena, &result->rerun) = *step;
    ARRAY_EACH (each, &cured)
        assign(arena, &typed, each->name, each->value);
    Strings shown = benchmark_shown(arena, &command->arguments);
    ARRAY_EACH (part, parts)
        if (part->script)
            shown = server_with_script(arena, &shown, part, "packed/run");
    *ARRAY_PUSH(arena, &result->rerun) = command_line(arena, &typed, &shown);
}
