/* child-process: the program waits for its children, by what they are. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "findings/wait/programs.h"

void rule_child_process(Review *review)
{
    Arena *arena = review->arena;
    const Wait *wait = review->wait;
    const Claim *claims = programs_claims(review, PHASE_CHILD);
    for (size_t i = 0; i < wait->programs.count; i++) {
        const ProgramGroup *group = &wait->programs.items[i];
        Finding *finding = claims[i].ns >= LEAST_PROGRAM_NS
                               ? review_add(review, FINDING_CHILD_PROCESS, NULL, &claims[i])
                               : NULL;
        if (!finding)
            continue;
        programs_say_runs(arena, finding, group);
        finding->summary = group->count > 1
                               ? arena_printf(arena, "waiting for %s runs of %s",
                                              text_count(arena, group->count), group->name)
                               : arena_printf(arena, "waiting for %s", group->name);
        finding->actor = wait->tree->subject->is_interpreter ? ACTOR_USER : ACTOR_BUILDER;
    }
}
