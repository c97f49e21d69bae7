#include "findings/known/scene.h"

#include "findings/known/values.h"
#include "model/samples/sampled.h"

enum {
    REMEMBERED = 16381
};

/* A long wait has many moments, and far fewer stacks, functions and processes. */
typedef struct Remembered {
    const Condition *condition;
    const void *subject;
    bool holds;
} Remembered;

static Remembered *remembered(Matcher *matcher, const Condition *condition, const void *subject)
{
    if (!matcher->remembered)
        matcher->remembered = arena_alloc(matcher->scratch, REMEMBERED, sizeof(Remembered));
    return &matcher->remembered[((uintptr_t)condition * 8191 + (uintptr_t)subject) % REMEMBERED];
}

static const SampledStack *stack_at(const Scene *scene, const Node *node)
{
    Arena arena = {0};
    const Moment *moment = scene->moment;
    const SampledStack *stack = NULL;
    Observations observations = sampled_first_thread(&arena, scene->matcher->wait->sampled, node,
                                                     moment->start_ns, moment->end_ns, true);
    ARRAY_EACH (observation, &observations)
        stack = stack ? stack : observation->stack;
    arena_free(&arena);
    return stack;
}

static void find_stacks(Scene *scene)
{
    const Moment *moment = scene->moment;
    if (scene->has_stacks || !moment)
        return;
    scene->has_stacks = true;
    scene->stacks[0] = moment->observation ? moment->observation->stack : NULL;
    if (!moment->program || moment->relation != PHASE_CHILD)
        return;
    const ProcessTree *tree = scene->matcher->wait->tree;
    size_t count = 1;
    for (const Node *node = moment->node; node && tree_is_below_rank(tree, node);
         node = tree_above(node)) {
        const SampledStack *stack = node->pid != moment->node->pid ? stack_at(scene, node) : NULL;
        /* If there are too many stacks, the last slot is overwritten, so that it ends with the
         * outermost stack, which is the user's own program. */
        if (stack)
            scene->stacks[count < SCENE_MOST_STACKS ? count++ : count - 1] = stack;
    }
}

static bool is_of_frames(Property property)
{
    return property == PROPERTY_FUNCTION || property == PROPERTY_CODE;
}

static const char *frame_value(const SampledStack *frame, Property property)
{
    return property == PROPERTY_CODE ? frame->function->file->path : frame->function->name;
}

static bool frame_fits(Scene *scene, const Condition *condition, const SampledStack *frame)
{
    Remembered *known = remembered(scene->matcher, condition, frame->function);
    if (known->condition != condition || known->subject != frame->function)
        *known = (Remembered){condition, frame->function,
                              search_accepts(&(Search){&condition->patterns, NULL},
                                             frame_value(frame, condition->property))};
    return known->holds;
}

static bool stack_fits(Scene *scene, const Condition *condition, const SampledStack *stack)
{
    Remembered *known = remembered(scene->matcher, condition, stack);
    if (known->condition == condition && known->subject == stack)
        return known->holds;
    const SampledStack *frame = stack;
    while (frame && !frame_fits(scene, condition, frame))
        frame = frame->caller;
    *known = (Remembered){condition, stack, frame != NULL};
    return known->holds;
}

static bool any_frame_fits(Scene *scene, const Condition *condition)
{
    find_stacks(scene);
    for (size_t i = 0; i < SCENE_MOST_STACKS; i++)
        if (scene->stacks[i] && stack_fits(scene, condition, scene->stacks[i]))
            return true;
    return false;
}

/* All that a costly property depends on; NULL for the others. */
static const void *subject_of(const Scene *scene, Property property)
{
    switch (property) {
    case PROPERTY_SAMPLED:
        return scene->matcher->wait;
    case PROPERTY_PROGRAM:
    case PROPERTY_PARENT:
        return scene->moment ? scene->moment->node : NULL;
    case PROPERTY_ARGUMENT:
    case PROPERTY_LIBRARY:
    case PROPERTY_VARIABLE:
        return scene->moment ? scene->moment->process : NULL;
    default:
        return NULL;
    }
}

static bool holds(Scene *scene, const Condition *condition)
{
    if (is_of_frames(condition->property))
        return any_frame_fits(scene, condition);
    Search search = {&condition->patterns, NULL};
    const void *subject = subject_of(scene, condition->property);
    if (!subject)
        return values_search(scene, condition->property, &search);
    Remembered *known = remembered(scene->matcher, condition, subject);
    if (known->condition != condition || known->subject != subject)
        *known =
            (Remembered){condition, subject, values_search(scene, condition->property, &search)};
    return known->holds;
}

static bool any_holds(Scene *scene, const AnyOf *any)
{
    ARRAY_EACH (all, any) {
        size_t count = 0;
        while (count < all->count && holds(scene, &all->items[count]))
            count++;
        if (count == all->count)
            return true;
    }
    return false;
}

bool scene_passes(Scene *scene, const Test *test)
{
    return (!test->when.count || any_holds(scene, &test->when)) && !any_holds(scene, &test->unless);
}

const char *scene_value(Scene *scene, Property property)
{
    Search search = {0};
    if (!is_of_frames(property))
        return values_search(scene, property, &search) ? search.found : NULL;
    find_stacks(scene);
    for (size_t i = 0; i < SCENE_MOST_STACKS; i++)
        for (const SampledStack *frame = scene->stacks[i]; frame; frame = frame->caller)
            if (search_accepts(&search, frame_value(frame, property)))
                return search.found;
    return NULL;
}

static bool is_named_by(Scene *scene, const Test *test, const SampledStack *frame)
{
    ARRAY_EACH (all, &test->when)
        ARRAY_EACH (condition, all)
            if (is_of_frames(condition->property) && frame_fits(scene, condition, frame))
                return true;
    return false;
}

const SampledStack *scene_entry_frame(Scene *scene, const Test *test)
{
    const SampledStack *outermost = NULL;
    find_stacks(scene);
    for (size_t i = 0; i < SCENE_MOST_STACKS; i++)
        for (const SampledStack *frame = scene->stacks[i]; frame; frame = frame->caller)
            outermost = is_named_by(scene, test, frame) ? frame : outermost;
    return outermost;
}
