#include "model/wait/ranks.h"

#include "model/wait/path.h"
#include "model/wait/rendezvous.h"

enum {
    /* Samples and the clocks of two hosts place a briefer wait too roughly. */
    LEAST_FOLLOWED_NS = 20 * MILLISECOND
};

typedef struct {
    const Moments *moments;
    int64_t busy_ns; /* in the stretch at hand */
} Peer;

static bool is_waiting(const Moment *moment)
{
    return moment->phase == PHASE_RANK_WAIT && !moment->program;
}

/* A rank in MPI_Init may be waiting too, and one that is leaving holds nobody up. */
static bool is_busy(const Moment *moment)
{
    return !is_waiting(moment) && moment->phase != PHASE_MPI_INIT && moment->phase != PHASE_EXIT;
}

static int by_busy_time(const void *left, const void *right)
{
    const Peer *a = left, *b = right;
    return a->busy_ns != b->busy_ns ? ORDER(b->busy_ns, a->busy_ns) : ORDER(a->moments, b->moments);
}

static void add(Arena *arena, Moments *moments, Moment moment)
{
    if (moment_ns(&moment) > 0)
        *ARRAY_PUSH_HUGE(arena, moments) = moment;
}

/* Replaces the remaining waits with the peer's moments, wherever the peer was busy. */
static Moments overlay(Arena *arena, const Moments *parts, const Moments *peer)
{
    Moments result = {0};
    ARRAY_EACH (part, parts) {
        int64_t now_ns = part->start_ns;
        Moments others = moments_between(peer, now_ns, is_waiting(part) ? part->end_ns : now_ns);
        ARRAY_EACH (other, &others) {
            Moment busy = moment_cut(other, now_ns, part->end_ns);
            if (!is_busy(other))
                continue;
            busy.others_in = part->owner.name;
            add(arena, &result, moment_cut(part, now_ns, busy.start_ns));
            add(arena, &result, busy);
            now_ns = busy.end_ns;
        }
        add(arena, &result, moment_cut(part, now_ns, part->end_ns));
    }
    return result;
}

static void follow(Arena *arena, Moments waiting, Peer *peers, size_t count, Moments *followed)
{
    Arena scratch = {0};
    int64_t start_ns = waiting.items->start_ns, end_ns = waiting.items[waiting.count - 1].end_ns;
    count = end_ns - start_ns >= LEAST_FOLLOWED_NS ? count : 0;
    for (Peer *peer = peers; peer < peers + count; peer++) {
        Moments during = moments_between(peer->moments, start_ns, end_ns);
        peer->busy_ns = 0;
        ARRAY_EACH (moment, &during)
            if (is_busy(moment))
                peer->busy_ns +=
                    smaller(moment->end_ns, end_ns) - larger(moment->start_ns, start_ns);
    }
    qsort(peers, count, sizeof *peers, by_busy_time);
    for (size_t i = 0; i < count && peers[i].busy_ns; i++)
        waiting = overlay(&scratch, &waiting, peers[i].moments);
    ARRAY_EACH (moment, &waiting)
        add(arena, followed, *moment);
    arena_free(&scratch);
}

/* The call in which most of the peers spent most of the moment, or NULL. */
static const char *call_of_others(const Moment *moment, const Peer *peers, size_t count)
{
    const char *call = NULL;
    size_t waiting = 0;
    int64_t longest_ns = 0;
    for (const Peer *peer = peers; peer < peers + count; peer++) {
        Moments during = moments_between(peer->moments, moment->start_ns, moment->end_ns);
        int64_t ns = 0;
        ARRAY_EACH (other, &during) {
            if (!is_waiting(other))
                continue;
            Moment part = moment_cut(other, moment->start_ns, moment->end_ns);
            ns += moment_ns(&part);
            call = moment_ns(&part) > longest_ns ? other->owner.name : call;
            longest_ns = larger(longest_ns, moment_ns(&part));
        }
        waiting += ns > moment_ns(moment) / 2;
    }
    return 2 * waiting > count ? call : NULL;
}

Moments ranks_follow(Arena *arena, const ProcessTree *tree, Sampled *sampled,
                     const Moments *moments, int64_t end_ns)
{
    Arena scratch = {0};
    size_t count = tree->peers.count;
    Moments *paths = arena_alloc(&scratch, count + 1, sizeof *paths), followed = {0};
    Peer *peers = arena_alloc(&scratch, count, sizeof *peers);
    for (size_t i = 0; i < count; i++) {
        paths[i] = path_of_peer(&scratch, tree->peers.items[i], sampled, end_ns);
        sampled_divide(&scratch, sampled, &paths[i]);
        peers[i].moments = &paths[i];
    }
    paths[count] = *moments;
    rendezvous_mark(paths, count + 1);
    const Moment *end = moments->items + moments->count;
    for (Moment *moment = moments->items, *next; moment < end; moment = next) {
        for (next = moment; next < end && is_waiting(next) && next->end_ns <= end_ns;)
            next++;
        if (next > moment) {
            follow(arena, (Moments){moment, (size_t)(next - moment), 0}, peers, count, &followed);
            continue;
        }
        Moment own = *next++;
        if (own.end_ns <= end_ns && is_busy(&own) && tree_descends(own.node, tree->subject))
            own.others_in = call_of_others(&own, peers, count);
        add(arena, &followed, own);
    }
    rendezvous_unmark(&followed);
    arena_free(&scratch);
    return followed;
}
