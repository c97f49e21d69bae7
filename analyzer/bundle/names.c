#include "bundle/names.h"

#include <ctype.h>

#include "base/text.h"

enum {
    /* A shorter name, such as "li", is replaced only where it is a word. */
    SHORTEST_WITHIN_WORDS = 4,
    LONGEST_NAME = 1024
};

static const char *new_stand_in(Names *names, NameKind kind)
{
    static const char *const stems[] = {"user", "host", "/redacted/home", "job", "address"};
    return arena_printf(names->arena, "%s%zu", stems[kind], ++names->counts[kind]);
}

static char *lowered(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_strndup(arena, text, length);
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

static int longest_first(const void *left, const void *right)
{
    return ORDER(*(const size_t *)right, *(const size_t *)left);
}

/* Returns the stand-in, which is `chosen` if the name is new and that is not NULL. */
static const char *hide_as(Names *names, NameKind kind, const char *name, size_t length,
                           const char *chosen)
{
    Arena scratch = {0};
    void **place = map_at(names->arena, &names->hidden, lowered(&scratch, name, length));
    arena_free(&scratch);
    if (*place)
        return *place;
    *place = (void *)(chosen ? chosen : new_stand_in(names, kind));
    bool is_new_length = true;
    ARRAY_EACH (each, &names->lengths)
        is_new_length &= *each != length;
    if (is_new_length) {
        *ARRAY_PUSH(names->arena, &names->lengths) = length;
        ARRAY_SORT(&names->lengths, longest_first);
    }
    return *place;
}

static bool is_number(const char *text, size_t length)
{
    return strspn(text, "0123456789") >= length;
}

void names_learn(Names *names, NameKind kind, const char *name)
{
    size_t length = name ? strlen(name) : 0;
    while (length && name[length - 1] == '/')
        length--;
    /* A user who is known by a number alone cannot be told from a pid or a version. */
    if (!length || length > LONGEST_NAME || (kind == NAME_USER && is_number(name, length)))
        return;
    const char *stand_in = hide_as(names, kind, name, length, NULL);
    size_t short_length = strcspn(name, ".");
    if (kind == NAME_HOST && !is_number(name, short_length))
        hide_as(names, kind, name, short_length, stand_in);
}

bool names_is_known(const Names *names, const char *name)
{
    Arena scratch = {0};
    bool is_known = map_get(&names->hidden, lowered(&scratch, name, strlen(name))) != NULL;
    arena_free(&scratch);
    return is_known;
}

/* The length of a library's or folder's name at `text` that the analysis depends on, or 0. It must
 * stay as it is, even if a host is called cuda. */
static size_t protected_length(const char *text)
{
    static const char *const protected_names[] = {
        "libcuda.so", "libcudart.so",    "libcudart_static_", "libc.so",
        "libmpi.so",  "libfirstcall.so", "glibc-hwcaps"};
    for (size_t i = 0; i < COUNT_OF(protected_names); i++)
        if (text_starts_with(text, protected_names[i]))
            return strlen(protected_names[i]);
    return 0;
}

/* The stand-in for the longest name that begins at `at` in `lower`, and that name's length. */
static const char *name_at(const Names *names, char *lower, size_t at, size_t size, size_t *length)
{
    ARRAY_EACH (each, &names->lengths) {
        size_t end = at + *each;
        if (end > size ||
            (*each < SHORTEST_WITHIN_WORDS &&
             ((at && isalnum((unsigned char)lower[at - 1])) || isalnum((unsigned char)lower[end]))))
            continue;
        char next = lower[end];
        lower[end] = '\0';
        const char *stand_in = map_get(&names->hidden, lower + at);
        lower[end] = next;
        *length = *each;
        if (stand_in)
            return stand_in;
    }
    return NULL;
}

const char *names_hide(Names *names, const char *text)
{
    void **place = map_at(names->arena, &names->done, text);
    if (*place)
        return *place;
    Arena scratch = {0};
    Strings parts = {0};
    size_t size = strlen(text), kept = 0;
    char *lower = lowered(&scratch, text, size);
    for (size_t at = 0, length; at < size; at += length) {
        length = protected_length(text + at);
        const char *stand_in = length ? NULL : name_at(names, lower, at, size, &length);
        if (!stand_in) {
            length = protected_length(text + at) ? protected_length(text + at) : 1;
            continue;
        }
        *ARRAY_PUSH(&scratch, &parts) = arena_strndup(&scratch, text + kept, at - kept);
        *ARRAY_PUSH(&scratch, &parts) = stand_in;
        kept = at + length;
    }
    *ARRAY_PUSH(&scratch, &parts) = text + kept;
    *place = arena_strdup(names->arena, text_join(&scratch, &parts, ""));
    arena_free(&scratch);
    return *place;
}

const char *names_replace(Names *names, NameKind kind, const char *text)
{
    void **place = map_at(names->arena, &names->whole[kind], text);
    return *place = *place ? *place : (void *)new_stand_in(names, kind);
}
