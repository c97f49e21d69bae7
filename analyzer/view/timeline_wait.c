/* A timeline's wait: its moments in order, or as many as the format can hold. */
#include "base/text.h"
#include "base/values.h"
#include "view/timeline.h"
#include "view/timeline_programs.h"

enum {
    /* Further owners are added up by phase, without their names. More are kept of the time outside
     * spans, since the page has a row for each of those. */
    OWNERS_IN_A_SLOT = 6,
    OUTSIDE_OWNERS_IN_A_SLOT = 18
};

typedef struct {
    const Moment *moment; /* the first of those that it stands for */
    int64_t start_ns, end_ns;
    int32_t row;
    bool nameless, mixed;
} Stretch;

typedef ARRAY(Stretch) Stretches;

static const char *program_of(const Moment *moment)
{
    return moment->program ? moment->program->name : NULL;
}

static const Owner *owner_of(const Stretch *stretch)
{
    static const Owner nobody;
    return stretch->nameless ? &nobody : &stretch->moment->owner;
}

static bool can_merge(const Stretch *left, const Stretch *right)
{
    const Moment *a = left->moment, *b = right->moment;
    return a->phase == b->phase && a->estimated == b->estimated && left->row == right->row &&
           !a->span == !b->span && text_equal(program_of(a), program_of(b)) &&
           (!a->program || a->relation == b->relation) &&
           owner_equal(owner_of(left), owner_of(right));
}

static int64_t length_of(const Stretch *stretch)
{
    return stretch->end_ns - stretch->start_ns;
}

static Stretches join_neighbours(ProgramRows *rows, const Moments *moments)
{
    Stretches stretches = {0};
    ARRAY_EACH (moment, moments) {
        Stretch next = {moment, moment->start_ns, moment->end_ns,
                        .row = (int32_t)program_rows_index(rows, moment->node)};
        Stretch *last = stretches.count ? &stretches.items[stretches.count - 1] : NULL;
        if (last && can_merge(last, &next))
            last->end_ns = moment->end_ns;
        else
            *ARRAY_PUSH_HUGE(rows->arena, &stretches) = next;
    }
    return stretches;
}

static Stretch *find_mergeable(Stretch *first, Stretch *end, const Stretch *stretch)
{
    while (first < end && !can_merge(first, stretch))
        first++;
    return first;
}

/* Adds up, in place, the stretches that say the same, and lays the sums end to end over the same
 * time. So each phase and program keeps its total. Returns the end of the sums. */
static Stretch *add_up(Stretch *first, const Stretch *end)
{
    Stretch *sums_end = first;
    int64_t at_ns = first->start_ns;
    for (const Stretch *each = first; each < end; each++) {
        Stretch stretch = *each, *sum = find_mergeable(first, sums_end, &stretch);
        if (sum == sums_end &&
            sums_end - first >=
                (stretch.moment->span ? OWNERS_IN_A_SLOT : OUTSIDE_OWNERS_IN_A_SLOT)) {
            stretch.nameless = true;
            sum = find_mergeable(first, sums_end, &stretch);
        }
        if (sum == sums_end)
            *sums_end++ = stretch;
        else
            sum->end_ns += length_of(&stretch);
    }
    for (Stretch *sum = first; sum < sums_end; sum++) {
        int64_t ns = length_of(sum);
        sum->start_ns = at_ns;
        sum->end_ns = at_ns += ns;
        sum->mixed = sums_end < end;
    }
    return sums_end;
}

static void add_stretch(json_t *list, const Wait *wait, const Stretch *stretch)
{
    const Moment *moment = stretch->moment;
    json_t *object = append_object(list);
    set_text(object, "phase", phase_words[moment->phase].key);
    set_figure(object, "start_ns", stretch->start_ns - wait->start_ns);
    set_figure(object, "end_ns", stretch->end_ns - wait->start_ns);
    set_figure(object, "row", stretch->row);
    if (owner_of(stretch)->kind) {
        set_text(object, "owner", moment->owner.name);
        set_text(object, "owner_kind", owner_kind_key(moment->owner.kind));
    }
    if (moment->process == wait->subject && owner_of(stretch)->kind == OWNER_LIBRARY &&
        moment->piece && moment->piece->library)
        set_figure(object, "library", (int64_t)moment->piece->library->traced->index);
    if (moment->program) {
        set_text(object, "program", moment->program->name);
        set_text(object, "relation", phase_words[moment->relation].key);
    }
    if (moment->estimated)
        set_flag(object, "estimated", true);
    if (!moment->span)
        set_flag(object, "outside", true);
    if (stretch->mixed)
        set_flag(object, "mixed", true);
}

/* If there are too many, time is cut into slots, and the brief ones in a slot are added up. */
static void add_moments(json_t *list, ProgramRows *rows, const Moments *moments, size_t most)
{
    Stretches stretches = join_neighbours(rows, moments);
    if (!stretches.count)
        return;
    Stretch *all_end = stretches.items + stretches.count;
    int64_t extent_ns = all_end[-1].end_ns - stretches.items->start_ns;
    int64_t slot_ns =
        stretches.count > most ? figure_share(extent_ns, OWNERS_IN_A_SLOT, (int64_t)most) : 0;
    for (Stretch *first = stretches.items, *end; first < all_end; first = end) {
        end = first + 1;
        while (end < all_end && end->end_ns - first->start_ns < slot_ns)
            end++;
        const Stretch *sums_end = add_up(first, end);
        for (const Stretch *sum = first; sum < sums_end; sum++)
            add_stretch(list, rows->wait, sum);
    }
}

void timeline_set_wait(json_t *timeline, const Wait *wait, size_t most_moments)
{
    Arena scratch = {0};
    ProgramRows rows = program_rows_of(&scratch, wait);
    json_t *object = set_object(timeline, "wait"), *moments = set_array(object, "moments");
    set_figure(object, "offset_ns", 0);
    set_figure(object, "total_ns", wait->total_ns);
    set_figure(object, "end_ns", larger(wait->run_end_ns, wait->end_ns) - wait->start_ns);
    set_flag(object, "finished", wait->end.kind != END_UNFINISHED);
    set_flag(object, "is_whole_run", wait->end.kind == END_UNSEEN);
    set_text(object, "command", wait->moments.count ? wait->moments.items->node->command : NULL);
    add_moments(moments, &rows, &wait->moments, most_moments);
    add_moments(moments, &rows, &wait->later_moments, most_moments / 4);
    program_rows_set(object, &rows);
    arena_free(&scratch);
}
