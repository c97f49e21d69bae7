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

/* The length of "operator<<", "operator()" or the like at `at`, whose symbols must not be read as
 * brackets; or 0. */
static size_t operator_length(const char *plain, const char *at)
{
    size_t length = strlen("operator");
    if (!text_starts_with(at, "operator") || (at > plain && at[-1] != ':' && at[-1] != ' '))
        return 0;
    return length + (text_starts_with(at + length, "()") ? 2
                     : at[length] == ' '                 ? 1
                                                         : strspn(at + length, "<>=-*"));
}

const char *demangle_briefly(Arena *arena, const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    const char *plain = demangle(arena, name);
    if (plain == name)
        return plain;
    char *brief = arena_alloc(arena, strlen(plain) + 1, 5), *out = brief;
    int depth = 0;
    for (const char *at = plain; *at && (depth || *at != '(' || text_starts_with(at, anonymous));
         at++) {
        size_t length = operator_length(plain, at);
        if (length) {
            out = depth ? out : mempcpy(out, at, length);
            at += length - 1;
        } else if (text_starts_with(at, anonymous)) {
            at += sizeof anonymous - 2;
        } else if (*at == '<') {
            out = depth++ ? out : stpcpy(out, "<...>");
        } else if (*at == '>' && depth) {
            depth--;
        } else if (!depth && *at == ' ') {
            out = at[1] == '<' ? out : brief;
        } else if (!depth) {
            *out++ = *at;
        }
    }
    *out = '\0';
    return *brief ? brief : plain;
}
