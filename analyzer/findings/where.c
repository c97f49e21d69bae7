#include "findings/where.h"

#include "base/keyed.h"
#include "base/text.h"
#include "model/samples/stack.h"

enum {
    PROBES = 16 /* moments that are looked at, spread evenly over the claimed time */
};

static const char *line_text(Arena *arena, const SampledStack *script)
{
    return script && script->line && *script->function->file->path != '<'
               ? arena_printf(arena, "%s:%lld", script->function->file->path,
                              (long long)script->line)
               : NULL;
}

static const char *script_line(Arena *arena, const Wait *wait, const Node *node, int64_t start_ns,
                               int64_t end_ns)
{
    Arena scratch = {0};
    const SampledStack *best = NULL;
    int64_t most_ns = 0;
    Observations seen =
        sampled_first_thread(&scratch, wait->sampled, node, start_ns, end_ns, false);
    ARRAY_EACH (each, &seen) {
        const SampledStack *script = stack_script(each->stack);
        if (script && script->line && each->end_ns - each->start_ns > most_ns) {
            best = script;
            most_ns = each->end_ns - each->start_ns;
        }
    }
    arena_free(&scratch);
    return line_text(arena, best);
}

/* The frames that the parent had both in its last sample before the child began, and in the next.
 */
static const SampledStack *stack_around_start(const Wait *wait, const Node *child)
{
    Arena scratch = {0};
    Observations seen = sampled_first_thread(&scratch, wait->sampled, child->parent,
                                             child->start_ns, child->start_ns + 1, false);
    const SampledThread *thread = seen.count ? seen.items->thread : NULL;
    arena_free(&scratch);
    for (size_t i = 1; thread && i < thread->samples.count; i++) {
        const Sample *after = &thread->samples.items[i];
        if (after->ns + child->parent->shift_ns > child->start_ns)
            return stack_common(after[-1].stack, after->stack);
    }
    return NULL;
}

/* Starting a child is so brief that the nearest sample may be of any line before or after. So a
 * line counts only if it was in one call of Python's modules for processes all the while. */
static const char *starting_line(Arena *arena, const Wait *wait, const Node *child)
{
    const SampledStack *stack = stack_around_start(wait, child), *script = stack_script(stack);
    for (; stack != script; stack = stack->caller) {
        const char *path = stack->function->file->path;
        if (strstr(path, "/multiprocessing/") || text_ends_with(path, "/subprocess.py"))
            return line_text(arena, script);
    }
    return NULL;
}

const char *where_of(Arena *arena, const Wait *wait, const Moment *moment)
{
    if (moment->line)
        return script_line_text(arena, moment->line, true);
    const Node *node = moment->node;
    const char *line =
        moment->program ? NULL : script_line(arena, wait, node, moment->start_ns, moment->end_ns);
    /* Another program's time is owed to the line that started it, or else to the one that waits. */
    for (; moment->program && !line && node; node = tree_above(node)) {
        if (!node->parent || node->adopted)
            continue;
        line = starting_line(arena, wait, node);
        line =
            line ? line : script_line(arena, wait, node->parent, moment->start_ns, moment->end_ns);
    }
    const Site *site = moment->process ? process_site(moment->process, moment->span) : NULL;
    if (line || !site || !site->file || !library_is(site->library, LIBRARY_PROGRAM))
        return line;
    return arena_printf(arena, "%s:%d", site->file, site->line);
}

static void find_line(Review *review, Finding *finding, const Claim *claim)
{
    ARRAY(int64_t) votes = {0};
    Map places = {0};
    int64_t passed_ns = 0, probe = 0;
    ARRAY_EACH (stake, &claim->stakes) {
        int64_t first = probe;
        passed_ns += stake->ns;
        while (probe < PROBES &&
               passed_ns > figure_share(claim->ns, 2 * probe + 1, 2 * (int64_t)PROBES))
            probe++;
        const char *line =
            probe > first ? where_of(review->scratch, review->wait, stake->moment) : NULL;
        if (line && (*KEYED_ITEM(review->scratch, &votes, review->scratch, &places, line) +=
                     probe - first) > PROBES / 2)
            finding->where = arena_strdup(review->arena, line);
    }
}

static void find_rank(Finding *finding, const Claim *claim)
{
    const Stake *largest = NULL;
    ARRAY_EACH (stake, &claim->stakes)
        if (stake->moment->others_in && (!largest || stake->ns > largest->ns))
            largest = stake;
    int64_t ns = 0;
    ARRAY_EACH (stake, &claim->stakes)
        if (largest && stake->moment->others_in &&
            stake->moment->node->rank == largest->moment->node->rank)
            ns += stake->ns;
    if (!largest || ns <= claim->ns / 2)
        return;
    finding->rank = largest->moment->node->rank;
    finding->others_in = largest->moment->others_in;
}

void where_locate(Review *review, Finding *finding, const Claim *claim)
{
    find_line(review, finding, claim);
    find_rank(finding, claim);
    const Stake *largest = claim->stakes.items;
    ARRAY_EACH (stake, &claim->stakes)
        largest = stake->ns > largest->ns ? stake : largest;
    finding->longest = largest ? largest->moment : NULL;
}
