/* Adds moments up by phase and owner. */
#include "base/map.h"
#include "model/samples/sampled.h"

/* A span this long is worth opening up with samples. */
#define LEAST_OPENED_NS (2 * MILLISECOND)

typedef struct {
    WaitShare share;
    Map part_places;
    ARRAY(WaitShare *) parts;
} Sum;

Phase moment_phase(const Moment *moment)
{
    return moment->program ? moment->relation : moment->phase;
}

Owner moment_owner(const Moment *moment)
{
    return moment->program ? (Owner){OWNER_PROGRAM, moment->program->name, NULL} : moment->owner;
}

bool wait_is_unexplained(Phase phase, const Owner *owner)
{
    return phase == PHASE_PROGRAM || phase == PHASE_UNSEEN ||
           (phase >= PHASE_COMPUTE && phase <= PHASE_BLOCKED && owner->kind == OWNER_NONE);
}

int64_t wait_phase_ns(const Wait *wait, Phase phase)
{
    int64_t ns = 0;
    ARRAY_EACH (share, &wait->shares)
        ns += share->phase == phase ? share->ns : 0;
    return ns;
}

static void **place_of(Arena *scratch, Map *map, Phase phase, const Owner *owner)
{
    char key[1024];
    snprintf(key, sizeof key, "%d %d %.500s %.500s", phase, owner->kind,
             owner->name ? owner->name : "", owner->library ? owner->library : "");
    return map_at(scratch, map, key);
}

static void add_time(WaitShare *share, const Moment *moment, bool estimated)
{
    share->ns += moment->end_ns - moment->start_ns;
    share->estimated_ns += estimated ? moment->end_ns - moment->start_ns : 0;
}

static void add_part(Arena *scratch, Sum *sum, Phase phase, Owner owner, const Moment *moment)
{
    void **place = place_of(scratch, &sum->part_places, phase, &owner);
    if (!*place) {
        WaitShare *part = *place = *ARRAY_PUSH(scratch, &sum->parts) =
            ARENA_NEW(scratch, WaitShare);
        *part = (WaitShare){phase, owner, .ns = 0};
    }
    add_time(*place, moment, moment->estimated || moment->inferred);
}

static void open_up(Arena *scratch, Sum *sum, const Moment *moment, Sampled *sampled)
{
    if (moment->program && moment->node != moment->program && !moment->node->forked) {
        add_part(scratch, sum, PHASE_CHILD, (Owner){OWNER_PROGRAM, moment->node->name, NULL},
                 moment);
    } else if (moment->program) {
        add_part(scratch, sum, moment->phase, moment->owner, moment);
    } else if (sampled && !moment->sighting && moment->phase < PHASE_PROGRAM &&
               moment->end_ns - moment->start_ns >= LEAST_OPENED_NS) {
        Moments seen = {0};
        sampled_within(sampled, moment, &seen);
        ARRAY_EACH (part, &seen)
            add_part(scratch, sum, part->phase, part->owner, part);
    }
}

static int by_time(const void *left, const void *right)
{
    const WaitShare *a = left, *b = right;
    if (a->ns != b->ns || a->phase != b->phase)
        return a->ns != b->ns ? ORDER(b->ns, a->ns) : ORDER(a->phase, b->phase);
    return strcmp(a->owner.name ? a->owner.name : "", b->owner.name ? b->owner.name : "");
}

WaitShares wait_shares_of(Arena *arena, const Moments *moments, Sampled *sampled)
{
    Arena scratch = {0};
    Map places = {0};
    ARRAY(Sum *) sums = {0};
    Sum *sum = NULL;
    ARRAY_EACH (moment, moments) {
        Phase phase = moment_phase(moment);
        Owner owner = moment_owner(moment);
        if (!sum || sum->share.phase != phase || !owner_equal(&sum->share.owner, &owner)) {
            void **place = place_of(&scratch, &places, phase, &owner);
            if (!*place) {
                sum = *place = *ARRAY_PUSH(&scratch, &sums) = ARENA_NEW(&scratch, Sum);
                sum->share = (WaitShare){phase, owner, .ns = 0};
            }
            sum = *place;
        }
        add_time(&sum->share, moment, moment->program ? moment->inferred : moment->estimated);
        open_up(&scratch, sum, moment, sampled);
    }
    WaitShares shares = {0};
    ARRAY_EACH (each, &sums) {
        WaitShare *share = ARRAY_PUSH(arena, &shares);
        *share = (*each)->share;
        ARRAY_EACH (part, &(*each)->parts)
            *ARRAY_PUSH(arena, &share->parts) = **part;
        ARRAY_SORT(&share->parts, by_time);
    }
    ARRAY_SORT(&shares, by_time);
    arena_free(&scratch);
    return shares;
}
