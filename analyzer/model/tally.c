#include "model/tally.h"

#include "base/map.h"
#include "model/process/build.h"
#include "model/samples/sampled.h"

/* A span this long is worth breaking down with samples. */
#define LEAST_OPENED_NS (2 * MILLISECOND)

typedef struct {
    Share share;
    int64_t unread_ns; /* the part whose CPU time is not known */
    struct Adder *parts;
} Sum;

/* Sums are found through a table of their own, since a Map would need a text for each key. */
typedef struct Adder {
    Arena *scratch;
    ARRAY(Sum) sums;
    uint32_t *slots; /* each is a sum's index + 1, or 0 */
    size_t slot_count;
    uint32_t recent[PHASE_COUNT]; /* as a slot: the sum that each phase last added to */
} Adder;

static uint32_t *slot_of(const Adder *adder, Phase phase, const Owner *owner)
{
    size_t hash = phase;
    for (const char *letter = owner->name; letter && *letter; letter++)
        hash = hash * 131 + (unsigned char)*letter;
    for (hash = hash * 0x9e3779b97f4a7c15U >> 32;; hash++) {
        uint32_t *slot = &adder->slots[hash & (adder->slot_count - 1)];
        const Share *share = *slot ? &adder->sums.items[*slot - 1].share : NULL;
        if (!share || (share->phase == phase && owner_equal(&share->owner, owner)))
            return slot;
    }
}

static Sum *sum_for(Adder *adder, Phase phase, const Owner *owner)
{
    Sum *recent = adder->recent[phase] ? &adder->sums.items[adder->recent[phase] - 1] : NULL;
    if (recent && recent->share.owner.kind == owner->kind &&
        recent->share.owner.name == owner->name && recent->share.owner.library == owner->library)
        return recent;
    if (2 * adder->sums.count >= adder->slot_count) {
        adder->slot_count = adder->slot_count ? 8 * adder->slot_count : 16;
        adder->slots = arena_alloc(adder->scratch, adder->slot_count, sizeof *adder->slots);
        for (uint32_t i = 0; i < adder->sums.count; i++)
            *slot_of(adder, adder->sums.items[i].share.phase, &adder->sums.items[i].share.owner) =
                i + 1;
    }
    uint32_t *slot = slot_of(adder, phase, owner);
    if (!*slot) {
        ARRAY_PUSH(adder->scratch, &adder->sums)->share = (Share){phase, *owner, .ns = 0};
        *slot = (uint32_t)adder->sums.count;
    }
    adder->recent[phase] = *slot;
    return &adder->sums.items[*slot - 1];
}

static Sum *add(Adder *adder, Phase phase, const Owner *owner, const Moment *moment, bool estimated)
{
    Sum *sum = sum_for(adder, phase, owner);
    const Piece *piece = moment->piece;
    int64_t ns = moment_ns(moment);
    sum->share.ns += ns;
    sum->share.estimated_ns += estimated ? ns : 0;
    sum->share.queued_ns += moment->queued_ns;
    if (!piece || moment->observation || phase != piece->phase || !known(piece->cpu_ns)) {
        sum->unread_ns += ns;
        return sum;
    }
    int64_t whole_ns = piece->end_ns - piece->start_ns;
    sum->share.cpu_ns += ns == whole_ns ? piece->cpu_ns : figure_share(piece->cpu_ns, ns, whole_ns);
    figure_add(&sum->share.major_faults, ns == whole_ns
                                             ? piece->major_faults
                                             : figure_share(piece->major_faults, ns, whole_ns));
    return sum;
}

static bool is_estimate(const Moment *moment)
{
    return moment->program ? moment->inferred : moment->estimated;
}

static Sum *add_moment(Adder *adder, const Moment *moment)
{
    Owner owner = moment_owner(moment);
    return add(adder, moment_phase(moment), &owner, moment, is_estimate(moment));
}

static void add_part(Adder *adder, Sum *sum, Phase phase, Owner owner, const Moment *moment)
{
    if (!sum->parts)
        (sum->parts = ARENA_NEW(adder->scratch, Adder))->scratch = adder->scratch;
    add(sum->parts, phase, &owner, moment, moment->estimated || moment->inferred);
}

static void open_up(Adder *adder, Sum *sum, const Moment *moment, Sampled *sampled)
{
    if (moment->program && moment->node != moment->program && !moment->node->forked) {
        add_part(adder, sum, PHASE_CHILD, (Owner){OWNER_PROGRAM, moment->node->name, NULL}, moment);
    } else if (moment->program) {
        add_part(adder, sum, moment->phase, moment->owner, moment);
    } else if (sampled && !moment->observation && phase_is(moment->phase, TRAIT_SPANNED) &&
               moment_ns(moment) >= LEAST_OPENED_NS) {
        Moments seen = {0};
        sampled_within(sampled, moment, &seen);
        ARRAY_EACH (part, &seen)
            add_part(adder, sum, part->phase, part->owner, part);
    }
}

static int by_time(const void *left, const void *right)
{
    const Share *a = left, *b = right;
    if (a->ns != b->ns || a->phase != b->phase)
        return a->ns != b->ns ? ORDER(b->ns, a->ns) : ORDER(a->phase, b->phase);
    return strcmp(a->owner.name ? a->owner.name : "", b->owner.name ? b->owner.name : "");
}

static Share share_of(const Sum *sum)
{
    Share share = sum->share;
    if (sum->unread_ns > share.ns / 10)
        share.cpu_ns = share.major_faults = UNKNOWN;
    return share;
}

static Shares phases_of(Arena *arena, const Adder *adder)
{
    Sum sums[PHASE_COUNT] = {0};
    ARRAY_EACH (sum, &adder->sums) {
        Share *phase = &sums[sum->share.phase].share;
        sums[sum->share.phase].unread_ns += sum->unread_ns;
        phase->phase = sum->share.phase;
        phase->ns += sum->share.ns;
        phase->estimated_ns += sum->share.estimated_ns;
        phase->queued_ns += sum->share.queued_ns;
        phase->cpu_ns += sum->share.cpu_ns;
        figure_add(&phase->major_faults, sum->share.major_faults);
    }
    ARRAY_EACH (sum, &adder->sums)
        if (sum->share.ns > sums[sum->share.phase].share.ns / 2)
            sums[sum->share.phase].share.owner = sum->share.owner;
    Shares phases = {0};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        if (sums[phase].share.ns)
            *ARRAY_PUSH(arena, &phases) = share_of(&sums[phase]);
    ARRAY_SORT(&phases, by_time);
    return phases;
}

/* NOLINTNEXTLINE(misc-no-recursion): parts have no parts */
static Tally finish(Arena *arena, const Adder *adder)
{
    size_t count = adder->sums.count;
    Tally tally = {.shares = {arena_alloc(arena, count, sizeof(Share)), 0, count},
                   .phases = phases_of(arena, adder)};
    ARRAY_EACH (sum, &adder->sums) {
        Share *share = &tally.shares.items[tally.shares.count++];
        *share = share_of(sum);
        if (sum->parts)
            *(share->parts = ARENA_NEW(arena, Tally)) = finish(arena, sum->parts);
        tally.total_ns += share->ns;
        tally.queued_ns += share->queued_ns;
        tally.unexplained_ns += share_is_unexplained(share) ? share->ns : 0;
    }
    ARRAY_SORT(&tally.shares, by_time);
    return tally;
}

static Tally finish_and_free(Arena *arena, const Adder *adder)
{
    Tally tally = finish(arena, adder);
    arena_free(adder->scratch);
    return tally;
}

/* The moment itself if it lies between the two times, or else `part`, which is set to what does. */
static const Moment *part_between(const Moment *moment, int64_t start_ns, int64_t end_ns,
                                  Moment *part)
{
    if (moment->start_ns >= start_ns && moment->end_ns <= end_ns)
        return moment;
    *part = moment_cut(moment, start_ns, end_ns);
    return part;
}

Tally tally_between(Arena *arena, const Moments *moments, int64_t start_ns, int64_t end_ns)
{
    Adder adder = {.scratch = &(Arena){0}};
    Moments within = moments_between(moments, start_ns, end_ns);
    Moment part;
    ARRAY_EACH (moment, &within)
        add_moment(&adder, part_between(moment, start_ns, end_ns, &part));

    return finish_and_free(arena, &adder);
}

Tally tally_in_depth(Arena *arena, const Moments *moments, Sampled *sampled)
{
    Adder adder = {.scratch = &(Arena){0}};
    ARRAY_EACH (moment, moments)
        open_up(&adder, add_moment(&adder, moment), moment, sampled);
    return finish_and_free(arena, &adder);
}

Tally tally_of_process(Arena *arena, const Process *process, int64_t start_ns, int64_t end_ns)
{
    Adder adder = {.scratch = &(Arena){0}};
    ARRAY_EACH (piece, &process->timeline) {
        if (piece->end_ns <= start_ns || piece->start_ns >= end_ns)
            continue;
        Moment moment;
        piece_moment(piece, larger(piece->start_ns, start_ns), smaller(piece->end_ns, end_ns),
                     &moment);
        if (moment_ns(&moment) > 0)
            add_moment(&adder, &moment);
    }
    return finish_and_free(arena, &adder);
}

int64_t tally_phase_ns(const Tally *tally, Phase phase)
{
    ARRAY_EACH (share, &tally->phases)
        if (share->phase == phase)
            return share->ns;
    return 0;
}

int64_t tally_trait_ns(const Tally *tally, unsigned traits)
{
    int64_t ns = 0;
    ARRAY_EACH (share, &tally->phases)
        ns += phase_is(share->phase, traits) ? share->ns : 0;
    return ns;
}

static void add_to_library(LibraryTally *library, Phase phase, int64_t ns, int64_t estimated_ns)
{
    library->ns += ns;
    library->estimated_ns += estimated_ns;
    library->phase_ns[phase] += ns;
    library->estimated[phase] |= estimated_ns > 0;
}

Tally tally_of_rank(Arena *arena, const Moments *moments, int64_t start_ns, int64_t end_ns,
                    LibraryTally *libraries)
{
    Adder adder = {.scratch = &(Arena){0}};
    static const Owner nobody = {0};
    Moments within = moments_between(moments, start_ns, end_ns);
    Moment part;
    ARRAY_EACH (whole, &within) {
        const Moment *moment = part_between(whole, start_ns, end_ns, &part);

        OwnerKind kind = moment->program ? OWNER_PROGRAM : moment->owner.kind;
        add(&adder, moment_phase(moment), kind == OWNER_PACKAGE ? &moment->owner : &nobody, moment,
            is_estimate(moment));
        if (!libraries || kind != OWNER_LIBRARY || !phase_is(moment->phase, TRAIT_SPANNED))
            continue;
        const Library *library = moment->piece
                                     ? moment->piece->library
                                     : span_charged_library(moment->process, moment->span);
        add_to_library(&libraries[library->traced->index], moment->phase, moment_ns(moment),
                       moment->estimated ? moment_ns(moment) : 0);
    }
    return finish_and_free(arena, &adder);
}

LibraryTally *tally_by_library(Arena *arena, const Tally *tally, const Process *process)
{
    Arena scratch = {0};
    Map by_path = {0};
    LibraryTally *all = arena_alloc(arena, process->libraries.count, sizeof *all);
    for (size_t i = process->libraries.count; i--;)
        *map_at(&scratch, &by_path, process->libraries.items[i].path) = &all[i];
    ARRAY_EACH (share, &tally->shares) {
        bool is_spanned = share_library(share) && phase_is(share->phase, TRAIT_SPANNED);
        LibraryTally *library = is_spanned ? map_get(&by_path, share_library(share)) : NULL;
        if (library)
            add_to_library(library, share->phase, share->ns, share->estimated_ns);
    }
    arena_free(&scratch);
    return all;
}
