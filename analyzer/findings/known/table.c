#include "findings/known/table.h"

#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define SITE_FILE "/etc/firstcall/causes.yaml"

enum {
    MOST_FILE_BYTES = 256 * 1024
};

static const char *const keys[] = {
#define PROPERTY(constant, key) key,
#include "findings/known/properties.def"
#undef PROPERTY
};

const char *property_key(Property property)
{
    return keys[property];
}

Property property_named(const char *key, size_t length)
{
    Property property = 0;
    while (property < PROPERTY_COUNT &&
           !(strlen(keys[property]) == length && !strncmp(keys[property], key, length)))
        property++;
    return property;
}

/* The directory that holds bin/firstcall. */
static const char *prefix(Arena *arena)
{
    char own[PATH_MAX] = "";
    bool found = readlink("/proc/self/exe", own, sizeof own - 1) > 0;
    return arena_strdup(arena, found ? dirname(dirname(own)) : "/usr");
}

const char *known_shipped_path(Arena *arena)
{
    return arena_printf(arena, "%s/share/firstcall/causes.yaml", prefix(arena));
}

const char *known_site_path(Arena *arena)
{
    const char *chosen = getenv("FIRSTCALL_CAUSES"), *home = getenv("HOME");
    if (chosen && *chosen)
        return home && text_starts_with(chosen, "~/")
                   ? arena_printf(arena, "%s%s", home, chosen + 1)
                   : chosen;
    const char *beside = arena_printf(arena, "%s" SITE_FILE, prefix(arena));
    return !access(beside, F_OK) ? beside : !access(SITE_FILE, F_OK) ? SITE_FILE : NULL;
}

bool known_read(Arena *arena, const char *path, KnownTable *table, Error *error)
{
    Bytes text;
    return file_read(arena, path, MOST_FILE_BYTES, &text, error) &&
           known_parse(arena, path, text.data, text.size, table, error);
}

static KnownTable read_or_leave_out(Arena *arena, const char *path)
{
    KnownTable table = {0};
    Error error;
    if (!path || known_read(arena, path, &table, &error))
        return table;
    notice("%s; that file of known causes is left out", error.message);
    return (KnownTable){0};
}

static bool has_cause(const KnownTable *table, const char *id)
{
    ARRAY_EACH (cause, &table->causes)
        if (text_equal(cause->id, id))
            return true;
    return false;
}

static KnownTable whole;

/* The site's causes come first, so that they claim time before the shipped ones. The site's advice
 * comes last, so that it overrides or follows the shipped advice. */
static void read_both(void)
{
    static Arena arena;
    KnownTable shipped = read_or_leave_out(&arena, known_shipped_path(&arena));
    KnownTable site = read_or_leave_out(&arena, known_site_path(&arena));
    whole = (KnownTable){.causes = site.causes, .advice = shipped.advice};
    ARRAY_EACH (cause, &shipped.causes)
        if (!has_cause(&site, cause->id))
            *ARRAY_PUSH(&arena, &whole.causes) = *cause;
    ARRAY_EACH (advice, &site.advice)
        *ARRAY_PUSH(&arena, &whole.advice) = *advice;
}

const KnownTable *known_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_both);
    return &whole;
}
