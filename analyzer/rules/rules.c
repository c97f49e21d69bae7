#include "rules/rules.h"

static int by_cost(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    if (a->cost_ns != b->cost_ns)
        return ORDER(b->cost_ns, a->cost_ns);
    return a->shared_ns != b->shared_ns ? ORDER(b->shared_ns, a->shared_ns) : strcmp(a->id, b->id);
}

Findings rules_finish(Review *review)
{
    if (review->process->libraries.count) {
#define RULE(name) rule_##name(review);
#include "rules/rules.def"
#undef RULE
    }
    ARRAY_SORT(&review->findings, by_cost);
    return review->findings;
}

Findings rules_apply(Arena *arena, const Process *process)
{
    Arena scratch = {0};
    Review review = review_start(arena, &scratch, process);
    Findings findings = rules_finish(&review);
    arena_free(&scratch);
    return findings;
}
