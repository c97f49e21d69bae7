/* Groups the other programs of a wait by name. */
#include "base/map.h"
#include "model/wait/wait.h"

static int by_waited_time(const void *left, const void *right)
{
    const ProgramGroup *a = left, *b = right;
    if (a->waited_ns != b->waited_ns)
        return ORDER(b->waited_ns, a->waited_ns);
    return a->lifetime_ns != b->lifetime_ns ? ORDER(b->lifetime_ns, a->lifetime_ns)
                                            : strcmp(a->name, b->name);
}

static ProgramGroup *group_of(Arena *scratch, Map *groups, const Wait *wait, const Node *node)
{
    Phase relation = tree_is_below_rank(wait->tree, node) ? PHASE_CHILD : PHASE_WRAPPER;
    char key[256];
    snprintf(key, sizeof key, "%d %s", relation, node->name);
    void **place = map_at(scratch, groups, key);
    if (!*place) {
        const Node *starter = tree_above(node);
        while (starter && starter->forked && tree_above(starter))
            starter = tree_above(starter);
        ProgramGroup *group = *place = ARENA_NEW(scratch, ProgramGroup);
        *group = (ProgramGroup){node->name,
                                relation,
                                node,
                                starter ? starter->name : NULL,
                                .lifetime_ns = UNKNOWN,
                                .kind = node->kind};
    }
    return *place;
}

void wait_group_programs(Arena *arena, Wait *wait)
{
    Arena scratch = {0};
    Map places = {0};
    ARRAY(ProgramGroup *) groups = {0};
    ARRAY_EACH (each, &wait->tree->nodes) {
        const Node *node = *each;
        if (node == wait->tree->subject || node->earlier || node->is_peer)
            continue;
        ProgramGroup *group = group_of(&scratch, &places, wait, node);
        if (group->first == node)
            *ARRAY_PUSH(&scratch, &groups) = group;
        /* A subshell, or a copy that only went on to exec, is no run of its program. */
        if (!(node->forked && (node->after || node->kind == KIND_SHELL))) {
            group->count++;
            if (node->file || node->end_seen)
                figure_add(&group->lifetime_ns, node->end_ns - node->start_ns);
        }
    }
    ARRAY_EACH (moment, &wait->moments) {
        if (!moment->program)
            continue;
        ProgramGroup *group = group_of(&scratch, &places, wait, moment->program);
        group->waited_ns += moment->end_ns - moment->start_ns;
        group->estimated_ns += moment->inferred ? moment->end_ns - moment->start_ns : 0;
    }
    ARRAY_EACH (group, &groups)
        if ((*group)->count || (*group)->waited_ns)
            *ARRAY_PUSH(arena, &wait->programs) = **group;
    ARRAY_SORT(&wait->programs, by_waited_time);
    arena_free(&scratch);
}
