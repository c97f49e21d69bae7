/* lazy-binding: ld.so looked many functions up by name, each at its first call. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/cures.h"
#include "findings/process/relinking.h"
#include "findings/rules.h"

static int64_t total_of(const Library *library, LibraryTotal total)
{
    return library->traced->totals[total];
}

void rule_lazy_binding(Review *review)
{
    Arena *arena = review->arena;
    Claim claim = {.hard_to_cure = true};
    ARRAY_EACH (piece, &review->process->timeline)
        if (piece->phase == PHASE_BINDING)
            claim_piece(review, &claim, piece);
    const Library *worst = review->process->libraries.items;
    int64_t count = 0, steps = 0, ns = 0, askers = 0;
    ARRAY_EACH (library, &review->process->libraries) {
        figure_add(&count, total_of(library, TOTAL_LAZY_BINDINGS));
        figure_add(&steps, total_of(library, TOTAL_BINDING_STEPS));
        figure_add(&ns, total_of(library, TOTAL_BINDING_NS));
        askers += total_of(library, TOTAL_LAZY_BINDINGS) > 0;
        if (total_of(library, TOTAL_BINDING_NS) > total_of(worst, TOTAL_BINDING_NS))
            worst = library;
    }
    bool is_one = total_of(worst, TOTAL_BINDING_NS) > ns / 2;
    /* A few slow bindings waited for a disk or a CPU, which no relinking cures. */
    Finding *finding =
        count < LEAST_BINDINGS || !relinking_pays(review->wait, claim.ns) ||
                (is_one && cure_is_nvidia_library(worst->name))
            ? NULL
            : review_add(review, FINDING_LAZY_BINDING, is_one ? worst : NULL, &claim);
    if (!finding)
        return;
    finding->summary = arena_printf(
        arena, "ld.so's look-up of symbols (lazy binding) over %s",
        text_counted(arena, (int64_t)review->process->libraries.count, "library", "libraries"));
    finding_say(
        arena, &finding->evidence,
        "ld.so looked up %s at their first call, and searched at least %s for each. %s asked, "
        "above all %s (%s, %s).",
        text_counted(arena, count, "function", "functions"),
        text_counted(arena, steps / count, "library", "libraries"),
        text_counted(arena, askers, "library", "libraries"), worst->label,
        text_counted(arena, total_of(worst, TOTAL_LAZY_BINDINGS), "function", "functions"),
        text_duration(arena, total_of(worst, TOTAL_BINDING_NS)));
    finding->actor = ACTOR_BUILDER;
    finding->advice = "Hide the symbols that no other library needs (-fvisibility=hidden), or link "
                      "with this flag, after which no other file can override a library's own "
                      "functions. If the libraries mostly call each other, merge them.";
    finding->command = "-Wl,-Bsymbolic-functions";
}
