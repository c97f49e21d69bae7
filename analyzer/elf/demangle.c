#include "elf/demangle.h"

#include <stdlib.h>

#include "base/text.h"

enum {
    LONGEST_NAME = 1024
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ ABI's name */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

const char *demangle(Arena *arena, const char *name)
{
    if (!text_starts_with(name, "_Z") || strlen(name) > LONGEST_NAME)
        return name;
    int status = 0;
    char *plain = __cxa_demangle(name, NULL, NULL, &status);
    const char *kept = plain ? arena_strdup(arena, plain) : name;
    free(plain);
    return kept;
}

const char *demangle_briefly(Arena *arena, const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    const char *plain = demangle(arena, name);
    if (plain == name || strstr(plain, "operator"))
        return plain;
    char *brief = arena_alloc(arena, strlen(plain) + 1, 4), *out = brief;
    int depth = 0;
    for (const char *at = plain; *at && (depth || *at != '(' || text_starts_with(at, anonymous));
         at++) {
        if (text_starts_with(at, anonymous))
            at += sizeof anonymous - 2;
        else if (*at == '<')
            out = depth++ ? out : stpcpy(out, "<...>");
        else if (*at == '>' && depth)
            depth--;
        else if (!depth && *at == ' ')
            out = brief;
        else if (!depth)
            *out++ = *at;
    }
    *out = '\0';
    return *brief ? brief : plain;
}
