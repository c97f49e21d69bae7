#include "findings/others.h"

#include "base/keyed.h"
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/wait/programs.h"
#include "model/process/files.h"

enum {
    MOST_OTHERS = 32,
    WHOLE_PERCENT = 90,     /* of a finding's cost, which is as good as all of it */
    NOTICEABLE_PERCENT = 25 /* less is not worth a mention */
};

static int by_time(const void *left, const void *right)
{
    const OtherProcess *a = left, *b = right;
    return a->ns != b->ns ? ORDER(b->ns, a->ns) : ORDER(a->node->start_ns, b->node->start_ns);
}

static OtherProcesses on_path(Review *review)
{
    OtherProcesses all = {0};
    Map places = {0};
    ARRAY_EACH (moment, &review->wait->moments) {
        const Node *node = moment->node;
        if (node == review->node || !moment->process || !moment->process->libraries.count ||
            (moment->program && !programs_has_own_findings(moment->program)))
            continue;
        OtherProcess *other =
            KEYED_ITEM(review->scratch, &all, review->scratch, &places, node->file);
        other->node = node;
        other->ns += review_left_ns(review, moment);
    }
    ARRAY_SORT(&all, by_time);
    all.count = all.count < MOST_OTHERS ? all.count : MOST_OTHERS;
    return all;
}

OtherProcesses others_find(Review *review)
{
    OtherProcesses all = on_path(review), kept = {0};
    ARRAY_EACH (other, &all) {
        ARRAY_EACH (copy, &all)
            other->program_ns += text_equal(copy->node->name, other->node->name) ? copy->ns : 0;
        if (!other->ns || other->program_ns < LEAST_PROGRAM_NS ||
            !review_matters(review, &(Claim){.ns = other->program_ns}))
            continue;
        *ARRAY_PUSH(review->scratch, &kept) = *other;
        /* The reviews of several ranks share a launcher's Process, and it outlives their arenas. */
        if (tree_is_below_rank(review->wait->tree, other->node))
            files_attach(review->arena, other->node->process);
    }
    return kept;
}

static bool has_same_cause(const Finding *a, const Finding *b)
{
    Owner left = finding_owner(a), right = finding_owner(b);
    return a->id == b->id && owner_equal(&left, &right);
}

/* Adds one process's finding to the same finding of another process. The evidence describes a
 * single process, so the costlier process's text is kept. The exception is a `kept` that has a
 * remedy, since the subject's remedy is worked out for the whole command. */
static void merge(Finding *kept, const Finding *added, int64_t *evidence_ns)
{
    Finding sum = added->cost_ns > *evidence_ns && remedy_is_empty(&kept->remedy) ? *added : *kept;
    *evidence_ns = sum.evidence == added->evidence ? added->cost_ns : *evidence_ns;
    sum.cost_ns = kept->cost_ns + added->cost_ns;
    sum.wait_ns = kept->wait_ns + added->wait_ns;
    sum.shared_ns = kept->shared_ns + added->shared_ns;
    sum.shared_with = kept->shared_with ? kept->shared_with : added->shared_with;
    sum.estimated = kept->estimated || added->estimated;
    sum.after_startup = sum.wait_ns < sum.cost_ns / 2;
    sum.program = added->program_ns > kept->program_ns ? added->program : kept->program;
    sum.program_ns = 0;
    const Finding *parts[] = {kept, added};
    for (size_t i = 0; sum.program && i < COUNT_OF(parts); i++)
        if (parts[i]->program && text_equal(parts[i]->program->name, sum.program->name))
            sum.program_ns += parts[i]->program_ns;
    *kept = sum;
}

void others_review(Review *review, const OtherProcesses *others, void (*rule)(Review *),
                   size_t first)
{
    Findings *findings = &review->findings;
    ARRAY(int64_t) evidence_costs = {0}; /* for each finding, the cost that its evidence tells of */
    for (size_t i = first; i < findings->count; i++)
        *ARRAY_PUSH(review->scratch, &evidence_costs) = findings->items[i].cost_ns;
    ARRAY_EACH (other, others) {
        Review its = *review;
        its.node = other->node;
        its.process = other->node->process;
        its.copies_percent = figure_share(100, other->program_ns - other->ns, other->ns);
        its.findings = (Findings){0};
        rule(&its);
        size_t earlier = findings->count;
        ARRAY_EACH (added, &its.findings) {
            /* The subject may well call a library that this process does not. */
            added->remedy.unused = (Strings){0};
            size_t same = first;
            while (same < earlier && !has_same_cause(&findings->items[same], added))
                same++;
            if (same < earlier) {
                merge(&findings->items[same], added, &evidence_costs.items[same - first]);
                continue;
            }
            *ARRAY_PUSH(review->arena, findings) = *added;
            *ARRAY_PUSH(review->scratch, &evidence_costs) = added->cost_ns;
        }
    }
    for (size_t i = 0; i < evidence_costs.count; i++) {
        Finding *finding = &findings->items[first + i];
        if (finding->cost_ns - evidence_costs.items[i] > finding->cost_ns / 20)
            finding_say(review->arena, &finding->evidence,
                        "These are one process's figures; the same in others adds %s.",
                        text_duration(review->arena, finding->cost_ns - evidence_costs.items[i]));
    }
}

static const ProgramGroup *group_of(const Wait *wait, const Node *program)
{
    ARRAY_EACH (group, &wait->programs)
        if (text_equal(group->name, program->name))
            return group;
    return NULL;
}

void others_name(Review *review, Finding *finding)
{
    Arena *arena = review->arena;
    if (finding->others_in)
        finding_say(arena, &finding->evidence,
                    "It held up rank %lld, for which others waited in %s.",
                    (long long)finding->rank, finding->others_in);
    const ProgramGroup *group = finding->program ? group_of(review->wait, finding->program) : NULL;
    int64_t percent = figure_share(100, finding->program_ns, finding->cost_ns);
    if (!group || percent < NOTICEABLE_PERCENT || finding->id == FINDING_CHILD_PROCESS ||
        finding->id == FINDING_SLOW_WRAPPER || finding->id == FINDING_CPU_CONTENTION)
        return;
    const char *who = programs_words(arena, group);
    const char *part = text_duration(arena, finding->program_ns);
    bool is_whole = percent >= WHOLE_PERCENT;
    if (finding->summary)
        finding->summary =
            is_whole ? arena_printf(arena, "%s, in %s", finding->summary, who)
                     : arena_printf(arena, "%s, %s of it in %s", finding->summary, part, who);
    finding_say(arena, &finding->evidence, "%s was in %s%s%s.",
                is_whole ? "All of it" : arena_printf(arena, "Of that, %s", part), who,
                group->count > 1 ? ", such as" : ",",
                arena_printf(arena, " pid %lld%s%s", (long long)finding->program->pid,
                             group->started_by ? ", started by " : "",
                             group->started_by ? group->started_by : ""));
}
