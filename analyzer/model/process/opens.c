#include "model/process/opens.h"

#include "base/map.h"

/* The shim leaves out the name of a library that it has seen opened many times. */
Opener *opens_by_library(Arena *arena, const Process *process)
{
    Opener *openers = arena_alloc(arena, process->libraries.count, sizeof *openers);
    bool *is_first = arena_alloc(arena, process->trace->spans.count, sizeof *is_first);
    Map seen = {0};
    ARRAY_EACH (library, &process->libraries)
        openers[library->traced->index] = (Opener){library, .is_first = is_first};
    ARRAY_EACH (each, &process->trace->spans) {
        const Span *span = *each;
        if (span_is(span, ROLE_DLOPEN) && span->library)
            openers[span->library->index].was_opened = true;
        if (!span_is(span, ROLE_DLOPEN) || !span->caller || !*span->text)
            continue;
        Opener *opener = &openers[span->caller->index];
        void **first = map_at(arena, &seen, span->text);
        is_first[span->index] = !*first;
        if (!*first)
            *first = (void *)(*ARRAY_PUSH(arena, &opener->firsts) = span);
        else if (!opener->repeat || span->net_ns > opener->repeat->net_ns)
            opener->repeat = span;
    }
    return openers;
}
