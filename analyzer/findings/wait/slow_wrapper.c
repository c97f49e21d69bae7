/* slow-wrapper: time before the program exists, by the script's line or by what was run. The table
 * of known causes has the advice on each kind of program. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "findings/wait/programs.h"
#include "findings/wait/script_lines.h"

static void add(Review *review, const ProgramGroup *group, const Claim *claim)
{
    Arena *arena = review->arena;
    Finding *finding = review_add(review, FINDING_SLOW_WRAPPER, NULL, claim);
    if (!finding)
        return;
    const Node *subject = review->wait->tree->subject;
    programs_say_runs(arena, finding, group);
    const char *what = group->kind == KIND_MODULES
                           ? arena_printf(arena, "module commands (%s)", group->name)
                           : group->name;
    finding->summary = group->first->start_ns < subject->start_ns
                           ? arena_printf(arena, "%s, before %s started", what, subject->name)
                           : what;
    finding->actor = ACTOR_USER;
}

void rule_slow_wrapper(Review *review)
{
    const Wait *wait = review->wait;
    script_lines_review(review);
    const Claim *claims = programs_claims(review, PHASE_WRAPPER);
    for (size_t i = 0; i < wait->programs.count; i++) {
        const ProgramGroup *group = &wait->programs.items[i];
        if (claims[i].ns >= (group->kind == KIND_LAUNCHER ? LEAST_LAUNCHER_NS : LEAST_PROGRAM_NS))
            add(review, group, &claims[i]);
    }
}
