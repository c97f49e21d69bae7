/* Makes a Benchmark of what the user typed. */
#include <wordexp.h>

#include "base/text.h"
#include "launch/program.h"
#include "recording/arguments.h"
#include "repeat/benchmark.h"
#include "store/source.h"

Strings benchmark_shown(Arena *arena, const Strings *words)
{
    return source_is_discreet() ? arguments_hide(arena, words) : *words;
}

bool benchmark_from_words(Arena *arena, Strings words, Benchmark *benchmark, Error *error)
{
    Strings shown = benchmark_shown(arena, &words);
    *benchmark = (Benchmark){.environment = environment_copy(arena),
                             .side.line = text_shell_line(arena, &shown)};
    environment_drop_filters(arena, &benchmark->environment);
    /* A leading `env` is dropped, so that a cure can override its settings. */
    if (words.count > 2 && text_equal(text_basename(words.items[0]), "env") &&
        *words.items[1] != '-' && strchr(words.items[1], '='))
        words = (Strings){words.items + 1, words.count - 1, 0};
    Strings settings = environment_take_settings(arena, &benchmark->environment, &words);
    benchmark->side.settings = benchmark_shown(arena, &settings);
    ARRAY_EACH (word, &words)
        *ARRAY_PUSH(arena, &benchmark->arguments) = *word;
    if (!benchmark->arguments.count)
        return FAIL(error, "the command '%s' names no program", benchmark->side.line);
    Program program;
    int status;
    return program_find(arena, benchmark->arguments.items[0],
                        environment_get(&benchmark->environment, "PATH"), &program, &status, error);
}

/* Returns wordexp()'s code. */
static int split(Arena *arena, const char *line, Strings *words)
{
    wordexp_t expansion = {0};
    int problem = wordexp(line, &expansion, WRDE_NOCMD);
    for (size_t i = 0; !problem && i < expansion.we_wordc; i++)
        *ARRAY_PUSH(arena, words) = arena_strdup(arena, expansion.we_wordv[i]);
    if (!problem || problem == WRDE_NOSPACE)
        wordfree(&expansion);
    return problem;
}

bool benchmark_from_line(Arena *arena, const char *line, Benchmark *benchmark, Error *error)
{
    Strings words = {0};
    int problem = split(arena, line, &words);
    bool needs_shell = problem == WRDE_BADCHAR || problem == WRDE_CMDSUB;
    if (problem && !needs_shell)
        return FAIL(error, "cannot read the command '%s': a quote or a brace is not closed", line);
    const char *through_shell[] = {"/bin/sh", "-c", line};
    if (needs_shell)
        words = (Strings){through_shell, COUNT_OF(through_shell), 0};
    if (!benchmark_from_words(arena, words, benchmark, error))
        return false;
    if (!source_is_discreet())
        benchmark->side.line = line;
    return true;
}
