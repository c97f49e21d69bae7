/* relocation: ld.so looked many symbols up by name. */
#include <dlfcn.h>

#include "base/text.h"
#include "findings/baselines.h"
#include "findings/cures.h"
#include "findings/process/relinking.h"
#include "findings/rules.h"

/* The relocations of one library that bind a symbol at load. */
typedef struct {
    int64_t data;
    int64_t by_flag, by_dlopen, by_variable; /* functions, by why they are not left for later */
} Lookups;

static bool is_opened_now(const Library *library)
{
    return library->opened_by && library->opened_by->amount & RTLD_NOW;
}

static Lookups lookups_of(const Process *process, const Library *library)
{
    const char *variable = process_variable(process, "LD_BIND_NOW");
    Lookups lookups = {.data = library->traced->other_relocations};
    if (library_is(library, LIBRARY_BIND_NOW))
        lookups.by_flag = library->traced->plt_relocations;
    else if (is_opened_now(library))
        lookups.by_dlopen = library->traced->plt_relocations;
    else if (variable && *variable)
        lookups.by_variable = library->traced->plt_relocations;
    return lookups;
}

static int64_t count_for_builder(Lookups lookups)
{
    return lookups.data + lookups.by_flag + lookups.by_dlopen;
}

/* Stakes the part of each library's relocation that `for_variable`, or the builder, could save.
 * Only CPU time counts: a wait is for storage, or for a busy machine. */
static Claim *claim_lookups(Review *review, bool for_variable)
{
    Claim *claims = review_claims_by_library(review);
    ARRAY_EACH (piece, &review->process->timeline) {
        const Library *library = piece->library;
        if (piece->phase != PHASE_RELOCATE || !library)
            continue;
        Lookups lookups = lookups_of(review->process, library);
        int64_t part = for_variable ? lookups.by_variable : count_for_builder(lookups);
        int64_t whole = count_for_builder(lookups) + lookups.by_variable +
                        library->traced->relative_relocations / RELATIVE_PER_LOOKUP;
        Claim *claim = &claims[library->traced->index];
        claim_part(
            review, claim, piece,
            figure_share(known(piece->cpu_ns) ? piece->cpu_ns : piece->end_ns - piece->start_ns,
                         part, whole));
        claim->estimated |= part < whole - whole / 20;
    }
    return claims;
}

static void judge_variable(Review *review)
{
    const Claim *claims = claim_lookups(review, true);
    Claim all = {0};
    int64_t count = 0;
    ARRAY_EACH (library, &review->process->libraries) {
        claim_merge(review, &all, &claims[library->traced->index]);
        figure_add(&count, lookups_of(review->process, library).by_variable);
    }
    Finding *finding =
        count < LEAST_BINDINGS ? NULL : review_add(review, FINDING_RELOCATION, NULL, &all);
    if (!finding)
        return;
    finding->summary = "binding functions early, as LD_BIND_NOW asks";
    finding_say(review->arena, &finding->evidence,
                "LD_BIND_NOW is set, so ld.so bound %s more functions at load, called or not.",
                text_count(review->arena, count));
    cure_bind_now(review->arena, finding);
}

static void explain(Review *review, Finding *finding, const Library *library)
{
    Arena *arena = review->arena;
    Lookups lookups = lookups_of(review->process, library);
    int64_t count = count_for_builder(lookups), functions = count - lookups.data;
    const char *why = "";
    if (functions > count / 10)
        why = arena_printf(arena, ", %s of them because it is %s", text_count(arena, functions),
                           lookups.by_flag ? "linked with -z now" : "opened with RTLD_NOW");
    finding->summary = arena_printf(arena, "binding the symbols of %s", library->label);
    finding_say(arena, &finding->evidence, "%s has %s relocations that bind a symbol at load%s.",
                library->label, text_count(arena, count), why);
    /* -z lazy does nothing for a library that is bound at once for another reason too. */
    const char *variable = process_variable(review->process, "LD_BIND_NOW");
    bool stays_now = is_opened_now(library) || (variable && *variable);
    cure_relocation(finding, count, stays_now ? 0 : lookups.by_flag);
    if (is_opened_now(library) && functions > count / 2)
        finding_say(arena, &finding->advice,
                    "Or open it with RTLD_LAZY, and link it with -z lazy.");
}

void rule_relocation(Review *review)
{
    judge_variable(review);
    const Claim *claims = claim_lookups(review, false), *largest = NULL;
    const Library *worst = NULL;
    Claim rest = {.hard_to_cure = true};
    int64_t rest_count = 0;
    ARRAY_EACH (library, &review->process->libraries) {
        const Claim *claim = &claims[library->traced->index];
        if (count_for_builder(lookups_of(review->process, library)) < LEAST_BINDINGS ||
            cure_is_nvidia_library(library->name))
            continue;
        Finding *finding = relinking_pays(review->wait, claim->ns)
                               ? review_add(review, FINDING_RELOCATION, library, claim)
                               : NULL;
        if (finding) {
            explain(review, finding, library);
        } else if (claim->ns) {
            claim_merge(review, &rest, claim);
            rest_count++;
            worst = !largest || claim->ns > largest->ns ? library : worst;
            largest = &claims[worst->traced->index];
        }
    }
    /* Libraries that are each too cheap for a finding may be costly together. */
    Finding *finding = worst && relinking_pays(review->wait, rest.ns)
                           ? review_add(review, FINDING_RELOCATION, worst, &rest)
                           : NULL;
    if (!finding)
        return;
    Arena *arena = review->arena;
    explain(review, finding, worst);
    finding->summary =
        arena_printf(arena, "binding the symbols of %s libraries", text_count(arena, rest_count));
    finding_say(arena, &finding->evidence,
                "That took %s, and the rest went to %s with %s or more each.",
                text_duration(arena, largest->ns),
                text_counted(arena, rest_count - 1, "other library", "other libraries"),
                text_count(arena, LEAST_BINDINGS));
    finding_say(arena, &finding->advice, "The others need the same.");
}
