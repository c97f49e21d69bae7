#include "view/words.h"

#include "base/text.h"

enum {
    LONGEST_COMMAND = 200
};

const char *words_activity(Arena *arena, Phase phase, const Library *library)
{
    const PhaseWords *words = &phase_words[phase];
    return library && words->joint
               ? arena_printf(arena, "%s%s %s", words->activity, words->joint, library->name)
               : words->activity;
}

const char *words_culprit(Phase phase, const Library *library)
{
    return library && phase_words[phase].joint ? library->name : "";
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
    if (strlen(line) > LONGEST_COMMAND)
        return arena_printf(arena, "%.*s...", LONGEST_COMMAND, line);
    return *line ? line : process->exe;
}

const char *words_duration(Arena *arena, int64_t ns, bool estimated)
{
    return arena_printf(arena, "%s%s", estimated && known(ns) ? "~" : "", text_duration(arena, ns));
}
