#include "rules/rules.h"

enum {
    LEAST_COST_NS = 10 * MILLISECOND,
    LEAST_PERCENT = 5
};

bool rule_matters(const Process *process, int64_t cost_ns)
{
    return cost_ns >= LEAST_COST_NS &&
           cost_ns >= figure_share(process->startup.total_ns, LEAST_PERCENT, 100);
}

Finding *rule_add(Arena *arena, Findings *findings, const char *id, const Library *library,
                  int64_t cost_ns)
{
    Finding *finding = ARRAY_PUSH(arena, findings);
    *finding = (Finding){.id = id, .library = library ? library->path : NULL, .cost_ns = cost_ns};
    return finding;
}

static int by_cost(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    return a->cost_ns != b->cost_ns ? ORDER(b->cost_ns, a->cost_ns) : strcmp(a->id, b->id);
}

Findings rules_apply(Arena *arena, const Process *process)
{
    Findings findings = {0};
#define RULE(name) rule_##name(arena, process, &findings);
#include "rules/rules.def"
#undef RULE
    ARRAY_SORT(&findings, by_cost);
    return findings;
}
