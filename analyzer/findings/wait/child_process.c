/* child-process: the program waits for its children, by what they are. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "findings/wait/programs.h"

enum {
    MANY_RUNS = 10
};

/* Of a program that is run again and again, the number of runs says more than what each one did. */
static bool is_one_finding(const ProgramGroup *group)
{
    return !programs_has_own_findings(group->first) ||
           (group->count >= MANY_RUNS && group->lifetime_ns < 2 * group->waited_ns);
}

static void add_findings(Review *review, bool as_one)
{
    Arena *arena = review->arena;
    const Wait *wait = review->wait;
    const Claim *claims = programs_claims(review, PHASE_CHILD);
    for (size_t i = 0; i < wait->programs.count; i++) {
        const ProgramGroup *group = &wait->programs.items[i];
        Finding *finding = is_one_finding(group) == as_one && claims[i].ns >= LEAST_PROGRAM_NS
                               ? review_add(review, FINDING_CHILD_PROCESS, NULL, &claims[i])
                               : NULL;
        if (!finding)
            continue;
        programs_say_runs(arena, finding, group);
        finding->summary = arena_printf(arena, "waiting for %s", programs_words(arena, group));
        finding->actor = wait->tree->subject->is_interpreter ? ACTOR_USER : ACTOR_BUILDER;
    }
}

void rule_child_process(Review *review)
{
    add_findings(review, true);
}

void rule_child_process_rest(Review *review)
{
    add_findings(review, false);
}
