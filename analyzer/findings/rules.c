#include "findings/rules.h"

#include "findings/command.h"
#include "findings/known/advise.h"
#include "findings/others.h"

static const struct {
    Rule *apply;
    bool reads_wait;
} rules[] = {
#define FINDING(constant, rule, id, scope, traits) ROW_##scope(rule_##rule)
#define ROW_PROCESS(name) {name, false},
#define ROW_WAIT(name) {name, true},
#define ROW_JOB(name)
#define ROW_STATIC(name)
#include "findings/findings.def"
#undef FINDING
};

static int by_cost(const void *left, const void *right)
{
    const Finding *a = left, *b = right;
    if (a->cost_ns != b->cost_ns)
        return ORDER(b->cost_ns, a->cost_ns);
    return a->shared_ns != b->shared_ns ? ORDER(b->shared_ns, a->shared_ns)
                                        : strcmp(finding_name(a->id), finding_name(b->id));
}

Findings rules_finish(Review *review)
{
    OtherProcesses others = others_find(review);
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        size_t first = review->findings.count;
        if (rules[i].reads_wait || review->process->libraries.count > 0)
            rules[i].apply(review);
        if (!rules[i].reads_wait)
            others_review(review, &others, rules[i].apply, first);
    }
    rule_child_process_rest(review);
    known_advise(review->arena, &review->findings, review->wait);
    CommandLine line = command_of(review->process, review->wait);
    ARRAY_EACH (finding, &review->findings) {
        others_name(review, finding);
        command_finish(review->arena, finding, &line);
    }
    ARRAY_SORT(&review->findings, by_cost);
    return review->findings;
}

Findings rules_apply(Arena *arena, const Wait *wait)
{
    Arena scratch = {0};
    Review review = review_start(arena, &scratch, wait, wait->start_ns);
    Findings findings = rules_finish(&review);
    arena_free(&scratch);
    return findings;
}
