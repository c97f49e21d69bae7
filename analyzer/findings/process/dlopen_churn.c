/* dlopen-churn: one library called dlopen or dlsym over and over, or opened very many plug-ins. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/clues.h"
#include "findings/rules.h"
#include "model/process/opens.h"

static bool is_repeat(const Span *span, const void *context)
{
    const Opener *caller = context;
    return span->entry && span->entry->api == API_LOADER &&
           span->caller == caller->library->traced && !caller->is_first[span->index];
}

static void judge_repeats(Review *review, const Opener *caller)
{
    Arena *arena = review->arena;
    const Library *library = caller->library;
    const int64_t *totals = library->traced->totals;
    bool reopens = totals[TOTAL_DLOPENS] - (int64_t)caller->firsts.count >= LEAST_REOPENS;
    int64_t open_ns = 0,
            lookup_ns = totals[TOTAL_DLSYMS] >= LEAST_DLSYMS ? totals[TOTAL_DLSYM_NS] : 0;
    if (reopens) {
        open_ns = totals[TOTAL_DLOPEN_NS] + totals[TOTAL_DLCLOSE_NS];
        ARRAY_EACH (first, &caller->firsts)
            open_ns = larger(open_ns - (*first)->net_ns, 0);
    }
    if (!open_ns && !lookup_ns)
        return;
    Claim claim = {0};
    claim_calls(review, &claim, open_ns + lookup_ns, PHASE_LOADER, is_repeat, caller);
    Finding *finding = review_add(review, FINDING_DLOPEN_CHURN, library, &claim);
    if (!finding)
        return;
    finding->actor = ACTOR_BUILDER;
    finding->summary = arena_printf(arena, "repeated %s calls by %s",
                                    open_ns > lookup_ns ? "dlopen" : "dlsym", library->label);
    finding_say(arena, &finding->evidence,
                "%s made %s to dlopen for %s, %s to dlclose and %s to dlsym.", library->label,
                text_counted(arena, totals[TOTAL_DLOPENS], "call", "calls"),
                text_counted(arena, (int64_t)caller->firsts.count, "new name", "new names"),
                text_count(arena, totals[TOTAL_DLCLOSES]), text_count(arena, totals[TOTAL_DLSYMS]));
    if (open_ns > lookup_ns && caller->repeat)
        finding_say(arena, &finding->evidence, "It asked for %s again%s.",
                    text_basename(caller->repeat->text), clue_from(review, caller->repeat));
    finding->advice =
        open_ns > lookup_ns
            ? "Open each library once and keep its handle, or remember that it is missing."
            : "Look each symbol up once and keep its address.";
}

static int by_time(const void *left, const void *right)
{
    return ORDER((*(const Span *const *)left)->net_ns, (*(const Span *const *)right)->net_ns);
}

static void judge_plugins(Review *review, Opener *caller)
{
    if ((int64_t)caller->firsts.count < LEAST_PLUGINS)
        return;
    ARRAY_SORT(&caller->firsts, by_time);
    const Span *median = caller->firsts.items[caller->firsts.count / 2];
    Claim claim = {.hard_to_cure = true};
    ARRAY_EACH (piece, &review->process->timeline) {
        const Span *open = clue_within(piece->span, ROLE_DLOPEN);
        /* Plug-ins that MPI opens are left to the mpi-init rule. */
        if (open && open->caller == median->caller &&
            open->net_ns / SLOW_PLUGIN_FACTOR <= median->net_ns && !clue_within(open, ROLE_MPI))
            claim_piece(review, &claim, piece);
    }
    Finding *finding = review_add(review, FINDING_DLOPEN_CHURN, caller->library, &claim);
    if (!finding)
        return;
    Arena *arena = review->arena;
    finding->summary = arena_printf(arena, "opening plug-ins for %s", caller->library->label);
    finding_say(arena, &finding->evidence,
                "%s called dlopen for %s different names, at about %s each%s.",
                caller->library->label, text_count(arena, (int64_t)caller->firsts.count),
                text_duration(arena, median->net_ns), clue_from(review, median));
    finding->advice = "Narrow the list of plug-ins or modules to those that the run uses, or load "
                      "each when it is first needed.";
}

void rule_dlopen_churn(Review *review)
{
    Opener *callers = opens_by_library(review->scratch, review->process);
    for (size_t i = 0; i < review->process->libraries.count; i++) {
        judge_repeats(review, &callers[i]);
        judge_plugins(review, &callers[i]);
    }
}
