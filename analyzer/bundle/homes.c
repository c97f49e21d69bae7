#include "bundle/homes.h"

#include <fnmatch.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

enum {
    FIRST_PERSON_ID = 1000,
    NOBODY_ID = 65534
};

static bool matches_any(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, FNM_CASEFOLD | FNM_EXTMATCH) != 0)
        patterns++;
    return *patterns != NULL;
}

/* A directory that holds one for each user. */
static bool holds_homes(const char *name)
{
    static const char *const tops[] = {"home?(s|dirs)*([0-9])", "user?(s)*([0-9])", "u*([0-9])",
                                       "people", NULL};
    return matches_any(name, tops);
}

/* A folder that a large site sorts its users into: by a letter, or by a number as in 01234 or g12.
 */
static bool is_grouping_folder(const char *name)
{
    static const char *const bins[] = {"[a-z]", "?([a-z])+([0-9])", NULL};
    return matches_any(name, bins);
}

static bool is_scratch(const char *name)
{
    static const char *const tops[] = {"*scratch*([0-9])", "work*([0-9])", NULL};
    return matches_any(name, tops);
}

static Strings parts_of(Arena *arena, const char *path)
{
    Strings parts = {0};
    char *rest = arena_strdup(arena, path);
    for (const char *part; (part = strsep(&rest, "/"));)
        if (*part)
            *ARRAY_PUSH(arena, &parts) = part;
    return parts;
}

/* The first `count` parts as a pattern, in which the last is a wildcard if `any_last`. */
static const char *parent_key(Arena *arena, const Strings *parts, size_t count, bool any_last)
{
    return arena_printf(arena, "%s%s",
                        text_join(arena, &(Strings){parts->items, count - any_last, 0}, "/"),
                        any_last ? "/*" : "");
}

void homes_add(Names *names, const char *home)
{
    Arena scratch = {0};
    Strings parts = parts_of(&scratch, home ? home : "");
    size_t depth = parts.count - 1;
    if (parts.count > 1 && names_is_known(names, parts.items[depth])) {
        bool is_grouped =
            depth > 1 &&
            (is_grouping_folder(parts.items[depth - 1]) ||
             (holds_homes(parts.items[depth - 2]) && !holds_homes(parts.items[depth - 1])));
        *map_at(names->arena, &names->home_parents,
                parent_key(&scratch, &parts, depth, is_grouped)) = names;
    }
    arena_free(&scratch);
}

static bool is_user(const Names *names, Arena *scratch, const Strings *parts, size_t at)
{
    const char *name = parts->items[at];
    if (!at || *name == '.' || holds_homes(name) || (is_grouping_folder(name) && strlen(name) < 4))
        return false;
    if (map_get(&names->accounts, name) ||
        map_get(&names->home_parents, parent_key(scratch, parts, at, false)) ||
        map_get(&names->home_parents, parent_key(scratch, parts, at, true)))
        return true;
    const char *parent = parts->items[at - 1];
    /* As in /home/NAME, or /pscratch/sd/n/name. */
    if (holds_homes(parent) || (!parent[1] && *parent == *name && at > 1))
        return true;
    return at > 1 && is_grouping_folder(parent) && !names_is_known(names, parent) &&
           (holds_homes(parts->items[at - 2]) || is_scratch(parts->items[at - 2]));
}

void homes_learn_users(Names *names, const char *text)
{
    if (!strchr(text, '/'))
        return;
    void **seen = map_at(names->arena, &names->seen, text);
    if (*seen)
        return;
    *seen = names;
    Arena scratch = {0};
    char *rest = arena_strdup(&scratch, text);
    for (const char *path; (path = strsep(&rest, ":;,= \n'\""));) {
        Strings parts = parts_of(&scratch, path);
        for (size_t at = 0; at < parts.count; at++)
            if (is_user(names, &scratch, &parts, at))
                names_learn(names, NAME_USER, parts.items[at]);
    }
    arena_free(&scratch);
}

static void learn_account(Names *names, const char *user, const char *home)
{
    names_learn(names, NAME_USER, user);
    names_learn(names, NAME_HOME, home);
    homes_add(names, home);
}

/* getpwuid() would load the host's NSS modules, which a static build cannot do. */
void homes_learn_owner(Names *names, unsigned user_id)
{
    learn_account(names, getenv("USER"), getenv("HOME"));
    learn_account(names, getenv("LOGNAME"), getenv("HOME"));
    FILE *file = fopen("/etc/passwd", "re");
    for (const struct passwd *entry; file && (entry = fgetpwent(file));) {
        if (entry->pw_uid == user_id || entry->pw_uid == getuid())
            learn_account(names, entry->pw_name, entry->pw_dir);
        else if (entry->pw_uid >= FIRST_PERSON_ID && entry->pw_uid != NOBODY_ID &&
                 !text_starts_with(entry->pw_dir, "/nonexistent"))
            *map_at(names->arena, &names->accounts, entry->pw_name) = names;
    }
    if (file)
        fclose(file);
}
