#include "findings/known/vocabulary.h"

#include <fnmatch.h>

#include "base/text.h"
#include "model/phase.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz_"

const char *vocabulary_doing(Cause cause)
{
    switch (cause) {
    case CAUSE_RUNNING:
    case CAUSE_READ:
    case CAUSE_PAGE_FAULT:
    case CAUSE_METADATA:
    case CAUSE_PAGING:
        return "reading";
    case CAUSE_WRITE:
        return "writing";
    case CAUSE_SLEEP:
        return "sleeping";
    case CAUSE_LOCK:
        return "lock";
    case CAUSE_SOCKET:
    case CAUSE_CONNECT:
    case CAUSE_NAME_LOOKUP:
        return "network";
    case CAUSE_POLL:
        return "polling";
    default:
        return "waiting";
    }
}

const char *vocabulary_kind(ProgramKind kind)
{
    switch (kind) {
    case KIND_LAUNCHER:
        return "launcher";
    case KIND_SHELL:
        return "shell";
    case KIND_MODULES:
        return "modules";
    case KIND_CONDA:
        return "conda";
    case KIND_CONTAINER:
        return "container";
    case KIND_COMPILER:
        return "compiler";
    case KIND_UTILITY:
        return "utility";
    default:
        return "other";
    }
}

/* Empty if the property may have any value. */
static Strings choices_of(Arena *arena, Property property)
{
    Strings words = {0};
    for (FindingId id = 1; property == PROPERTY_FINDING && id < FINDING_COUNT; id++)
        text_add_once(arena, &words, finding_name(id));
    for (Phase phase = 0; property == PROPERTY_PHASE && phase < PHASE_COUNT; phase++)
        text_add_once(arena, &words, phase_words[phase].key);
    for (ProgramKind kind = 0; property == PROPERTY_KIND && kind <= KIND_UTILITY; kind++)
        text_add_once(arena, &words, vocabulary_kind(kind));
    for (Cause cause = 0; property == PROPERTY_DOING && cause < CAUSE_COUNT; cause++) {
        text_add_once(arena, &words, DOING_COMPUTING);
        text_add_once(arena, &words, vocabulary_doing(cause));
    }
    return words;
}

static bool fits_any(const char *pattern, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!fnmatch(pattern, words[i], 0))
            return true;
    return false;
}

static const char *check_recorded(Arena *arena, const char *pattern)
{
    static const char *const recorded[] = {
#define VARIABLE(name) #name,
#include "variables.def"
#undef VARIABLE
    };
    const char *name = arena_strndup(arena, pattern, strcspn(pattern, "="));
    if (!strchr(pattern, '='))
        return arena_printf(arena, "write %s=VALUE, or '%s=*' for any value", name, name);
    return fits_any(name, recorded, COUNT_OF(recorded))
               ? NULL
               : arena_printf(arena, "recordings do not keep %s, so it cannot be tested", name);
}

const char *vocabulary_check_pattern(Arena *arena, Property property, const char *pattern)
{
    if (text_starts_with(pattern, "\u201c") || text_starts_with(pattern, "\u2018"))
        return "this has typographic quotes; use plain ones";
    if (property == PROPERTY_VARIABLE)
        return check_recorded(arena, pattern);
    Strings choices = choices_of(arena, property);
    if (!choices.count || fits_any(pattern, choices.items, choices.count))
        return NULL;
    return arena_printf(arena, "'%s' is no %s; choose from %s", pattern, property_key(property),
                        text_join(arena, &choices, ", "));
}

/* `firstcall try` runs the user's command with a cure's variables. These would let an entry choose
 * code for it to run. */
const char *vocabulary_check_variable(Arena *arena, const char *name)
{
    static const char *const runs_code[] = {"*AGENT*",
                                            "*ASKPASS",
                                            "*CMD*",
                                            "*COMMAND*",
                                            "*COMPILER*",
                                            "*EDITOR",
                                            "*FLAGS",
                                            "*HOME",
                                            "*OPT",
                                            "*OPTIONS",
                                            "*OPTS",
                                            "*PAGER",
                                            "*PATH*",
                                            "*PLUGIN*",
                                            "*PRELOAD*",
                                            "*PROFILE*",
                                            "*PROLOG",
                                            "*EPILOG",
                                            "*INJECTION*",
                                            "*RC",
                                            "*RCFILE",
                                            "*SHELL",
                                            "*STARTUP",
                                            "*_EXEC*",
                                            "*_INIT",
                                            "*_RSH*",
                                            "*_SSH*",
                                            "*_LIB",
                                            "BASH*",
                                            "BROWSER",
                                            "CC",
                                            "CXX",
                                            "ENV",
                                            "FC",
                                            "FIRSTCALL_*",
                                            "GIT_*",
                                            "IFS",
                                            "LD_*",
                                            "LESS*",
                                            "NVCC",
                                            "PERL*",
                                            "PS[0-4]",
                                            "PYTHONBREAKPOINT",
                                            "PYTHONUSERBASE",
                                            "PYTHONWARNINGS",
                                            "R_ENVIRON*",
                                            "R_LIBS*",
                                            "RUBY*",
                                            "VISUAL",
                                            "ZDOTDIR"};
    if (name[strspn(name, LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789")] || *name <= '9')
        return arena_printf(arena, "'%s' is not the name of a variable", name);
    for (size_t i = 0; i < COUNT_OF(runs_code); i++)
        if (!fnmatch(runs_code[i], name, FNM_CASEFOLD))
            return arena_printf(
                arena, "%s may choose code to run, so no entry can set it; say it in the advice",
                name);
    return NULL;
}

size_t vocabulary_placeholder(const char *text)
{
    size_t length = *text == '{' ? strspn(text + 1, LOWER) : 0;
    return length && text[length + 1] == '}' ? length + 2 : 0;
}

const char *vocabulary_check_words(Arena *arena, const char *words)
{
    for (const char *at = words; *at; at++) {
        size_t length = at > words && at[-1] == '$' ? 0 : vocabulary_placeholder(at);
        if (length && !text_starts_with(at, "{time}") &&
            property_named(at + 1, length - 2) == PROPERTY_COUNT)
            return arena_printf(arena, "%.*s stands for nothing; use {time}, or a key of 'when'",
                                (int)length, at);
    }
    return NULL;
}
