#include "model/samples/flame.h"

#include "base/text.h"
#include "model/samples/stack.h"

static Flame *child_of(Arena *arena, Flame *parent, const char *name, const char *place, int64_t ns)
{
    Flame *found = NULL;
    for (size_t i = parent->children.count; i-- && !found;)
        if (text_equal(parent->children.items[i]->name, name) &&
            text_equal(parent->children.items[i]->place, place))
            found = parent->children.items[i];
    if (!found) {
        found = *ARRAY_PUSH(arena, &parent->children) = ARENA_NEW(arena, Flame);
        *found = (Flame){name, place, .phase = PHASE_COUNT};
    }
    found->ns += ns;
    return found;
}

static const char *owner_of(const SampledFile *file)
{
    if (file->kind == CODE_STANDARD)
        return "Python's library";
    return file->kind == CODE_PACKAGE && *file->package ? file->package : text_basename(file->path);
}

static Flame *add_frames(Arena *arena, Flame *flame, const SampledStack *stack, int64_t ns)
{
    const SampledStack *frames[SAMPLED_MOST_FRAMES];
    size_t count = 0;
    for (; stack; stack = stack->caller)
        frames[count++] = stack;
    while (count--) {
        const SampledFile *file = frames[count]->function->file;
        /* The shim's frames and libc's nameless ones say nothing, unless they are the innermost. */
        bool is_shim = text_starts_with(text_basename(file->path), "libfirstcall");
        if (count && (is_shim || (file->kind == CODE_RUNTIME && !*frames[count]->function->name)))
            continue;
        flame = child_of(arena, flame, stack_frame_name(arena, frames[count]), file->path, ns);
        flame->owner = owner_of(file);
        flame->python = code_is_python(file->kind);
    }
    return flame;
}

static void add_observation(Arena *arena, Flame *flame, const Observation *observation)
{
    int64_t ns = observation->end_ns - observation->start_ns;
    const char *label = phase_words[observation->phase].label;
    flame = add_frames(arena, flame, observation->stack, ns);
    if (observation->owner.kind == OWNER_FILE || observation->owner.kind == OWNER_PEER)
        label = arena_printf(arena, "%s: %s", label, observation->owner.name);
    if (observation->phase != PHASE_COMPUTE || !observation->stack)
        flame = child_of(arena, flame, label, NULL, ns);
    flame->phase = observation->phase;
}

static void add_moment(Arena *arena, Sampled *sampled, Flame *root, const Moment *moment)
{
    int64_t ns = moment->end_ns - moment->start_ns;
    root->ns += ns;
    Flame *flame = child_of(arena, root, moment->node->name, NULL, ns);
    Phase phase = moment->observation && moment->piece ? moment->piece->phase : moment->phase;
    if (!moment->observation || phase_is(phase, TRAIT_SPANNED)) {
        flame = child_of(arena, flame, phase_words[phase].label, NULL, ns);
        flame->phase = phase;
    }
    Moments seen = {0};
    if (moment->observation)
        add_observation(arena, flame, moment->observation);
    else if (phase_is(phase, TRAIT_SPANNED))
        sampled_within(sampled, moment, &seen);
    ARRAY_EACH (part, &seen)
        add_observation(arena, flame, part->observation);
}

static int by_time(const void *left, const void *right)
{
    const Flame *a = *(Flame *const *)left, *b = *(Flame *const *)right;
    return a->ns != b->ns ? ORDER(b->ns, a->ns) : strcmp(a->name, b->name);
}

/* NOLINTNEXTLINE(misc-no-recursion): a stack has at most SAMPLED_MOST_FRAMES */
static void sort(Flame *flame)
{
    ARRAY_SORT(&flame->children, by_time);
    ARRAY_EACH (child, &flame->children)
        sort(*child);
}

const Flame *sampled_flame(Arena *arena, Sampled *sampled, const Moments *moments)
{
    Flame *root = ARENA_NEW(arena, Flame);
    *root = (Flame){"the wait", .phase = PHASE_COUNT};
    ARRAY_EACH (moment, moments)
        add_moment(arena, sampled, root, moment);
    sort(root);
    return root;
}
