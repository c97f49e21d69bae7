#include "findings/wait/programs.h"

#include "base/map.h"
#include "base/text.h"

bool programs_has_own_findings(const Node *program)
{
    return program->kind == KIND_OTHER || program->kind == KIND_LAUNCHER;
}

void programs_locate(Finding *finding, const Claim *claim)
{
    const Stake *largest = NULL;
    ARRAY_EACH (stake, &claim->stakes)
        if (stake->moment->program && programs_has_own_findings(stake->moment->program) &&
            (!largest || stake->ns > largest->ns))
            largest = stake;
    finding->program = largest ? largest->moment->program : NULL;
    ARRAY_EACH (stake, &claim->stakes)
        if (largest && stake->moment->program &&
            text_equal(stake->moment->program->name, finding->program->name))
            finding->program_ns += stake->ns;
    finding->program_ns = smaller(finding->program_ns, finding->cost_ns);
    /* Advice is matched against `longest`, so that moment must belong to the program that has most
     * of the cost. */
    if (largest && finding->program_ns > finding->cost_ns / 2)
        finding->longest = largest->moment;
}

const char *programs_words(Arena *arena, const ProgramGroup *group)
{
    if (group->count <= 1)
        return group->name;
    return arena_printf(arena, program_is_worker(group->name) ? "%s %ss" : "%s runs of %s",
                        text_count(arena, group->count), group->name);
}

/* The address that a launcher waits for says more than the launcher's name. */
static bool waits_for_address(const Moment *moment)
{
    return moment->program->kind == KIND_LAUNCHER && moment->phase == PHASE_BLOCKED &&
           moment->owner.kind == OWNER_PEER;
}

Claim *programs_claims(Review *review, Phase relation)
{
    const Wait *wait = review->wait;
    Claim *claims = arena_alloc(review->scratch, wait->programs.count, sizeof *claims);
    Map by_name = {0};
    for (size_t i = 0; i < wait->programs.count; i++)
        if (wait->programs.items[i].relation == relation)
            *map_at(review->scratch, &by_name, wait->programs.items[i].name) = &claims[i];
    ARRAY_EACH (moment, &wait->moments) {
        Claim *claim = moment->program && moment->relation == relation
                           ? map_get(&by_name, moment->program->name)
                           : NULL;
        if (claim && (relation == PHASE_CHILD || !waits_for_address(moment)))
            claim_moment(review, claim, moment);
    }
    /* Samples may divide a program's time, but how long it was waited for is measured. */
    for (size_t i = 0; i < wait->programs.count; i++)
        claims[i].estimated = wait->programs.items[i].estimated_ns > claims[i].ns / 20;
    return claims;
}

void programs_say_runs(Arena *arena, Finding *finding, const ProgramGroup *group)
{
    const char *starter =
        group->started_by ? arena_printf(arena, ", started by %s,", group->started_by) : "";
    const char *waited = text_duration(arena, group->waited_ns);
    finding->owner = (Owner){OWNER_PROGRAM, group->name, NULL};
    if (group->count > 1)
        finding_say(arena, &finding->evidence, "%s%s ran %s times and held the start up for %s.",
                    group->name, starter, text_count(arena, group->count), waited);
    else
        finding_say(arena, &finding->evidence, "%s%s held the start up for %s.", group->name,
                    starter, waited);
    if (group->count > 1 && group->lifetime_ns > group->waited_ns + group->waited_ns / 10)
        finding_say(arena, &finding->evidence, "Its runs lived for %s together.",
                    text_duration(arena, group->lifetime_ns));
    if (finding->cost_ns < group->waited_ns - group->waited_ns / 20)
        finding_say(arena, &finding->evidence, "Other findings count %s of the wait.",
                    text_duration(arena, group->waited_ns - finding->cost_ns));
}
