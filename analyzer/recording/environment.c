#include "recording/environment.h"

#include <unistd.h>

#include "base/text.h"

enum {
    DEFAULT_STATIC_TLS = 512,
    /* Static TLS for libraries such as jemalloc. It comes out of every thread's stack, so it is
     * kept small, and the shim drops the auditor for a program that needs more. */
    MORE_STATIC_TLS = 4096
};

Strings environment_copy(Arena *arena)
{
    Strings environment = {0};
    for (char **setting = environ; *setting; setting++)
        *ARRAY_PUSH(arena, &environment) = *setting;
    return environment;
}

static bool sets(const char *setting, const char *name)
{
    return text_starts_with(setting, name) && setting[strlen(name)] == '=';
}

const char *environment_get(const Strings *environment, const char *name)
{
    ARRAY_EACH (setting, environment)
        if (sets(*setting, name))
            return *setting + strlen(name) + 1;
    return NULL;
}

void environment_set(Arena *arena, Strings *environment, const char *name, const char *value)
{
    Strings changed = {0};
    ARRAY_EACH (setting, environment)
        if (!sets(*setting, name))
            *ARRAY_PUSH(arena, &changed) = *setting;
    if (value)
        *ARRAY_PUSH(arena, &changed) = arena_printf(arena, "%s=%s", name, value);
    *environment = changed;
}

Strings environment_take_settings(Arena *arena, Strings *environment, Strings *words)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz0123456789";
    Strings taken = {0};
    for (; words->count; words->items++, words->count--) {
        const char *word = words->items[0];
        size_t length = strspn(word, letters);
        if (!length || word[length] != '=')
            break;
        environment_set(arena, environment, arena_strndup(arena, word, length), word + length + 1);
        *ARRAY_PUSH(arena, &taken) = word;
    }
    return taken;
}

void environment_drop_filters(Arena *arena, Strings *environment)
{
    static const char *const names[] = {"FIRSTCALL_INCLUDE", "FIRSTCALL_EXCLUDE",
                                        "FIRSTCALL_MIN_MS",  "FIRSTCALL_SAMPLE",
                                        "FIRSTCALL_RANKS",   "FIRSTCALL_SPOOL"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        environment_set(arena, environment, names[i], NULL);
}

static void append(Arena *arena, Strings *environment, const char *name, const char *item)
{
    const char *old = environment_get(environment, name);
    environment_set(arena, environment, name,
                    old && *old ? arena_printf(arena, "%s:%s", old, item) : item);
}

static void remove_shim_from(Arena *arena, Strings *environment, const char *name,
                             const char *separators)
{
    const char *old = environment_get(environment, name);
    if (!old || !strstr(old, "libfirstcall.so"))
        return;
    Strings kept = {0};
    char *rest = arena_strdup(arena, old);
    for (const char *item; (item = strsep(&rest, separators));)
        if (*item && !text_starts_with(text_basename(item), "libfirstcall.so"))
            *ARRAY_PUSH(arena, &kept) = item;
    environment_set(arena, environment, name, kept.count ? text_join(arena, &kept, ":") : NULL);
}

void environment_remove_shim(Arena *arena, Strings *environment)
{
    remove_shim_from(arena, environment, "LD_PRELOAD", ": ");
    remove_shim_from(arena, environment, "LD_AUDIT", ":");
}

void environment_add_shim(Arena *arena, Strings *environment, const char *shim, Mode mode)
{
    append(arena, environment, "LD_PRELOAD", shim);
    if (mode != MODE_AUDIT)
        return;
    append(arena, environment, "LD_AUDIT", shim);
    unsigned long bytes = DEFAULT_STATIC_TLS;
    for (const char *at = environment_get(environment, "GLIBC_TUNABLES");
         at && (at = strstr(at, STATIC_TLS_TUNABLE));)
        bytes = strtoul(at += strlen(STATIC_TLS_TUNABLE), NULL, 0);
    append(arena, environment, "GLIBC_TUNABLES",
           arena_printf(arena, STATIC_TLS_TUNABLE "%lu", bytes + MORE_STATIC_TLS));
}
