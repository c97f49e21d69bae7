/* A timeline's flame graph, without the frames that would be too narrow to find. */
#include "base/values.h"
#include "model/samples/flame.h"
#include "view/timeline.h"

enum {
    FLAME_PARTS = 1000, /* a frame under 1/FLAME_PARTS of the wait is merged into its caller */
    MOST_FRAMES = 6000
};

static size_t count_frames(const Flame *flame, int64_t least_ns)
{
    size_t count = 1;
    ARRAY_EACH (child, &flame->children)
        count += (*child)->ns >= least_ns ? count_frames(*child, least_ns) : 0;
    return count;
}

static json_t *add_frame(json_t *rows, const Flame *flame, int64_t depth)
{
    json_t *row = append_object(rows);
    set_text(row, "name", flame->name);
    set_figure(row, "depth", depth);
    set_figure(row, "ns", flame->ns);
    if (flame->place)
        set_text(row, "place", flame->place);
    if (flame->owner)
        set_text(row, "owner", flame->owner);
    if (flame->python)
        set_flag(row, "python", true);
    return row;
}

/* A frame gets the phase of most of its time, which is added to its caller's sums. */
static void add_frames(json_t *rows, const Flame *flame, int64_t depth, int64_t least_ns,
                       int64_t callers_ns[PHASE_COUNT])
{
    json_t *row = flame->ns >= least_ns ? add_frame(rows, flame, depth) : NULL;
    int64_t sums_ns[PHASE_COUNT] = {0}, own_ns = flame->ns;
    ARRAY_EACH (child, &flame->children) {
        add_frames(rows, *child, depth + 1, least_ns, sums_ns);
        own_ns -= (*child)->ns;
    }
    if (flame->phase < PHASE_COUNT)
        sums_ns[flame->phase] += own_ns;
    Phase most = 0;
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        callers_ns[phase] += sums_ns[phase];
        most = sums_ns[phase] > sums_ns[most] ? phase : most;
    }
    if (row)
        set_text(row, "phase", phase_words[most].key);
}

void timeline_set_flame(json_t *timeline, const Wait *wait)
{
    if (!wait->sampled || !sampled_any(wait->sampled))
        return;
    Arena scratch = {0};
    const Flame *root = sampled_flame(&scratch, wait->sampled, &wait->moments);
    int64_t least_ns = root->ns / FLAME_PARTS + 1;
    while (count_frames(root, least_ns) > MOST_FRAMES)
        least_ns *= 2;
    add_frames(set_array(timeline, "flame"), root, 0, least_ns, (int64_t[PHASE_COUNT]){0});
    arena_free(&scratch);
}
