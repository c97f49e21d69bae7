#include "view/words.h"

#include "base/text.h"

enum {
    LONGEST_COMMAND = 200,
    LONGEST_PATH = 40
};

const char *words_interpreted(const char *path)
{
    static const char *const interpreters[][2] = {
        {"libR.so", "R code"},      {"libjulia", "Julia code"},        {"sys.so", "Julia code"},
        {"libjvm.so", "Java code"}, {"liboctinterp", "Octave code"},   {"libpython", "Python code"},
        {"python3", "Python code"}, {"<frozen ", "Python's own code"}, {"libperl.so", "Perl code"},
        {"libruby", "Ruby code"}};
    for (size_t i = 0; path && i < COUNT_OF(interpreters); i++)
        if (text_starts_with(text_basename(path), interpreters[i][0]))
            return interpreters[i][1];
    return NULL;
}

const char *words_owner(Arena *arena, const Owner *owner)
{
    if (owner->kind == OWNER_FUNCTION && words_interpreted(owner->library))
        return words_interpreted(owner->library);
    if (owner->kind == OWNER_FUNCTION && owner->library)
        return arena_printf(arena, "%s (%s)", owner->name, text_basename(owner->library));
    if (owner->kind == OWNER_FILE && strlen(owner->name) > LONGEST_PATH)
        return arena_printf(arena, ".../%s", text_basename(owner->name));
    return owner->kind ? owner->name : "";
}

const char *words_share(Arena *arena, Phase phase, const Owner *owner)
{
    const PhaseWords *words = &phase_words[phase];
    if (!owner->kind || !words->joint)
        return words->activity;
    /* Numba and JAX compile for the CPU too. */
    if (phase == PHASE_JIT && owner->kind == OWNER_PACKAGE)
        return arena_printf(arena, "compiling code with %s", owner->name);
    const char *joint =
        phase == PHASE_BLOCKED && owner->kind == OWNER_FUNCTION ? " in" : words->joint;
    return arena_printf(arena, "%s%s %s", words->activity, joint, words_owner(arena, owner));
}

static const char *name_in_source(const Process *process, const Span *span)
{
    const Site *site = span->stack ? process_site(process, span) : NULL;
    return site && site->runtime_call ? site->runtime_call : span->entry->name;
}

const char *words_first_call(const Process *process)
{
    const FirstCall *call = &process->first_call;
    const char *name = name_in_source(process, call->last);
    return call->static_runtime && name == call->last->entry->name ? NULL : name;
}

const char *words_ending(Arena *arena, const Process *process)
{
    const Span *span = process->ending_span;
    switch (process->ending) {
    case ENDS_WITH_WORK:
        return arena_printf(arena, "the end of the first %s (%s)",
                            span_is(span, ROLE_LAUNCH) ? "launch" : "copy",
                            name_in_source(process, span));
    case ENDS_WITH_FIRST_CALL:
        return "the end of the first CUDA call";
    case ENDS_AT_MAIN:
        return "main";
    case ENDS_UNFINISHED:
        return "the end of the recording";
    default:
        return "exit";
    }
}

const char *words_wait_end(Arena *arena, const Wait *wait)
{

    const Window *window = &wait->window;
    switch (wait->end.kind) {
    case END_STEADY:
        return "the beginning of steady work";
    case END_SET_UP:
        return "the end of the last set-up work";
    case END_FUNCTION:
        return arena_printf(arena, "the first sample in %s", window->target);
    case END_GPU_WORK:
    case END_FIRST_CALL:
        return words_ending(arena, wait->subject);
    case END_MAIN:
        return "main";
    case END_TIME:
        return arena_printf(arena, "%s later", text_duration(arena, window->number));
    case END_SIGHTED:
        return window->until == UNTIL_PORT
                   ? arena_printf(arena, "listening on port %lld", (long long)window->number)
                   : arena_printf(arena,
                                  window->until == UNTIL_FILE ? "the appearance of %s"
                                                              : "the first line that matches %s",
                                  text_shell_word(arena, window->target));
    case END_UNFINISHED:
        return "the end of the recording";
    default:
        return "exit";
    }
}

const char *words_whole_run(Arena *arena, const Process *process)
{
    const Outcome *outcome = process->outcome;
    return outcome ? arena_printf(arena, "%s wall, %s user, %s system",
                                  text_duration(arena, outcome->end_ns - process->launched_ns),
                                  text_duration(arena, outcome->user_ns),
                                  text_duration(arena, outcome->system_ns))
                   : NULL;
}

const char *words_command(Arena *arena, const Process *process)
{
    const char *line = text_shell_line(arena, &process->trace->arguments);
    size_t shown = text_bytes_within(line, LONGEST_COMMAND);
    if (line[shown])
        return arena_printf(arena, "%.*s...", (int)shown, line);
    return *line ? line : process->exe;
}

const char *words_duration(Arena *arena, int64_t ns, bool estimated)
{
    return arena_printf(arena, "%s%s", estimated && known(ns) ? "~" : "", text_duration(arena, ns));
}
