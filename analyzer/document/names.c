#include "document/names.h"

#include <ctype.h>
#include <regex.h>

#include "base/text.h"

/* In each pattern, the first group is replaced. */
static const struct {
    const char *pattern, *replacement;
} decorations[] = {
    {".(<\\.\\.\\.>)", ""},
    {".(\\.<locals>)", ""},
    {"\\b(P)MPI_[A-Z]", ""},
    /* A compiler's copies and parts of a function. */
    {".(\\.(constprop|isra|part|lto_priv|llvm|_omp_fn)\\.[0-9]+|\\.cold(\\.[0-9]+)?\\b)", ""},
    {".(::h[0-9a-f]{16})\\b", ""},              /* Rust */
    {".(-[0-9a-f]{8})[-.0-9a-f]*\\.so\\b", ""}, /* a library that a wheel carries */
    {".(\\.cpython-[-_a-z0-9]+)\\.so\\b", ""},
    {".(\\+0x[0-9a-f]+)\\b", ""},
    {"\\b(lib[[:alnum:]_]+_[0-9a-f]{32,})\\b", "an unnamed function"}, /* NVIDIA's own */
};

/* Compiled once, and kept until the process ends. */
static const regex_t *pattern_of(size_t index)
{
    static regex_t compiled[COUNT_OF(decorations)];
    static bool ready[COUNT_OF(decorations)];
    if (!ready[index])
        ready[index] = regcomp(&compiled[index], decorations[index].pattern, REG_EXTENDED) == 0;
    return ready[index] ? &compiled[index] : NULL;
}

/* A name that was cut short, or is too long to demangle, still begins with its scopes and itself,
 * each after its length: _ZN2at6native4fill... */
static const char *unmangled(Arena *arena, const char *word)
{
    const char *name = word + strspn(word, "(");
    if (!text_starts_with(name, "_Z"))
        return word;
    Strings parts = {0};
    const char *at = name + strlen("_Z");
    for (at += strspn(at, "NKLZ"); isdigit((unsigned char)*at);) {
        char *start;
        size_t length = strtoul(at, &start, 10);
        if (length > strlen(start))
            break;
        *ARRAY_PUSH(arena, &parts) = arena_strndup(arena, start, length);
        at = start + length;
    }
    return !parts.count ? word
                        : arena_printf(arena, "%.*s%s%s", (int)(name - word), word,
                                       text_join(arena, &parts, "::"), at + strcspn(at, "),.:;"));
}

static const char *plain_word(Arena *arena, const char *word)
{
    if (strchr(word, '/'))
        return word;
    word = unmangled(arena, word);
    bool may_be_decorated = strlen(word) > strlen("<...>") && strpbrk(word, "0123456789._");
    for (size_t i = 0; may_be_decorated && i < COUNT_OF(decorations); i++) {
        regmatch_t found[2];
        while (pattern_of(i) && regexec(pattern_of(i), word, COUNT_OF(found), found, 0) == 0)
            word = arena_printf(arena, "%.*s%s%s", (int)found[1].rm_so, word,
                                decorations[i].replacement, word + found[1].rm_eo);
    }
    return word;
}

const char *names_plain(Arena *arena, const char *text)
{
    Strings words = {0};
    for (char *rest = arena_strdup(arena, text); rest;)
        *ARRAY_PUSH(arena, &words) = plain_word(arena, strsep(&rest, " "));
    return text_join(arena, &words, " ");
}
