/* unresolved-symbol: the library that ld.so finds lacks a symbol or a version that is asked of it.
 */
#include "base/text.h"
#include "elf/demangle.h"
#include "findings/static/rules.h"

static const char *missing_name(Arena *arena, const Unresolved *item)
{
    return item->symbol ? demangle_briefly(arena, item->symbol)
                        : arena_printf(arena, "version %s", item->version);
}

/* The library by which unresolved symbols are grouped into findings: the one that should provide
 * the symbol or, if the reference names none, the one that asks for it. */
static const TreeLibrary *subject_of(const Unresolved *item)
{
    return item->provider ? item->provider : item->requester;
}

static void advise(Arena *arena, Finding *finding, const Inspection *inspection,
                   const Unresolved *item)
{
    const TreeLibrary *provider = item->provider;
    if (inspection->resolving_library_path) {
        finding->advice = arena_printf(
            arena, "Take %s out of LD_LIBRARY_PATH: with this path, everything is found.",
            inspection->shadowing_directory);
        finding_set_variable(
            arena, finding, "LD_LIBRARY_PATH",
            *inspection->resolving_library_path ? inspection->resolving_library_path : NULL);
    } else if (provider) {
        finding->advice = arena_printf(
            arena,
            "Load the module or environment that %s was built with, so that its %s comes first; or "
            "rebuild it against this one.",
            inspection_name(item->requester), inspection_name(provider));
    } else {
        finding->advice = arena_printf(
            arena,
            "Check that the libraries found here are those that %s was built with. If so, link it "
            "to the one that defines the symbol.",
            inspection_name(item->requester));
    }
}

static void add(Arena *arena, Findings *findings, const Inspection *inspection,
                const Unresolved *first)
{
    int64_t count = 0;
    const Unresolved *shown = first;
    ARRAY_EACH (item, &inspection->unresolved) {
        if (subject_of(item) != subject_of(first))
            continue;
        count++;
        shown = shown->at_first_call && !item->at_first_call ? item : shown;
    }
    Finding *finding =
        inspect_add_finding(arena, findings, FINDING_UNRESOLVED_SYMBOL, subject_of(first));
    finding_say(arena, &finding->evidence, "%s needs %s, which %s.",
                inspection_name(shown->requester), missing_name(arena, shown),
                shown->provider ? arena_printf(arena, "%s does not define", shown->provider->path)
                                : "no library that it loads defines");
    if (count > 1)
        finding_say(arena, &finding->evidence, "It is one of %s.", text_count(arena, count));
    finding_say(arena, &finding->evidence, "ld.so would stop the program %s.",
                shown->at_first_call && !inspection->environment.bind_now
                    ? "if it calls that function"
                    : "as it loads");
    advise(arena, finding, inspection, shown);
}

void inspect_unresolved_symbol(Arena *arena, const Inspection *inspection, Findings *findings)
{
    bool *done = arena_alloc(arena, inspection->tree.libraries.count, sizeof *done);
    ARRAY_EACH (item, &inspection->unresolved) {
        if (!done[subject_of(item)->index])
            add(arena, findings, inspection, item);
        done[subject_of(item)->index] = true;
    }
}
