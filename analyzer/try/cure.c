#include "try/cure.h"

#include "base/text.h"
#include "findings/job/findings.h"

const char *cure_name(const Cure *cure)
{
    return cure->finding ? finding_name(cure->finding) : "together";
}

Cure *cures_find(const Cures *cures, const char *key)
{
    ARRAY_EACH (cure, cures)
        if (text_equal(cure->key, key))
            return cure;
    return NULL;
}

static Cure *add(Arena *arena, Cures *cures, const Finding *finding, CureKind kind,
                 const char *subject)
{
    const char *key = arena_printf(arena, "%d %d %s", finding->id, kind, subject);
    Cure *cure = cures_find(cures, key);
    if (!cure) {
        cure = ARRAY_PUSH(arena, cures);
        *cure = (Cure){kind,
                       key,
                       finding->id,
                       finding->library,
                       finding->evidence,
                       .whole_run = finding->after_startup,
                       .predicted_ns = UNKNOWN,
                       .preparation_ns = UNKNOWN,
                       .verdict = VERDICT_UNCLEAR,
                       .saved = NO_ESTIMATE};
    }
    const Remedy *remedy = &finding->remedy;
    int64_t own_ns = kind == CURE_IMAGE       ? remedy->image_ns
                     : kind == CURE_VARIABLES ? remedy->settings_ns
                                              : 0;
    int64_t all_ns = cure->whole_run ? finding->cost_ns : finding->wait_ns;
    figure_add(&cure->predicted_ns, own_ns ? smaller(own_ns, all_ns) : all_ns);
    figure_add(&cure->predicted_ns, finding->shared_ns);
    figure_add(&cure->shared_ns, finding->shared_ns);
    return cure;
}

static void add_variables(Arena *arena, Cures *cures, const Finding *finding)
{
    Strings names = {0};
    ARRAY_EACH (setting, &finding->remedy.settings)
        *ARRAY_PUSH(arena, &names) = setting->name;
    if (finding->remedy.cache_variable)
        *ARRAY_PUSH(arena, &names) = finding->remedy.cache_variable;
    Cure *cure = add(arena, cures, finding, CURE_VARIABLES, text_join(arena, &names, " "));
    if (!remedy_is_empty(&cure->remedy))
        return;
    cure->remedy = finding->remedy;
    cure->remedy.preread = cure->remedy.unused = (Strings){0};
}

static void add_files(Arena *arena, Cures *cures, const Finding *finding, CureKind kind)
{
    Cure *cure = add(arena, cures, finding, kind, "");
    ARRAY_EACH (path, &finding->remedy.preread)
        *ARRAY_PUSH(arena, &cure->remedy.preread) = *path;
}

/* A cure spares the time that its work waited for a CPU too, so cpu-contention must not take it. */
Findings cures_review(Arena *arena, const Run *run)
{
    Run copy = *run;
    Wait *wait = ARENA_NEW(arena, Wait);
    *wait = *run->wait;
    wait->tally.queued_ns = 0;
    copy.wait = wait;
    return run_findings(arena, &copy, JOB_RANKS_EXAMINED);
}

bool cure_exists(const Finding *finding, bool runs_are_whole)
{
    return !remedy_is_empty(&finding->remedy) && (runs_are_whole || !finding->after_startup);
}

Cures cures_from(Arena *arena, const Findings *findings, bool runs_are_whole)
{
    Cures cures = {0};
    ARRAY_EACH (finding, findings) {
        const Remedy *remedy = &finding->remedy;
        if (!cure_exists(finding, runs_are_whole))
            continue;
        if (remedy->settings.count || remedy->cache_variable)
            add_variables(arena, &cures, finding);
        if (remedy->preread.count) {
            add_files(arena, &cures, finding, CURE_PREREAD);
            add_files(arena, &cures, finding, CURE_STAGE);
        }
        if (remedy->image_ns)
            add(arena, &cures, finding, CURE_IMAGE, "")->remedy.is_for_server = true;
        if (remedy->unused.count)
            add(arena, &cures, finding, CURE_STAND_IN, remedy->unused.items[0])->remedy.unused =
                remedy->unused;
    }
    return cures;
}
