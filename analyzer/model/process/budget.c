#include "model/process/budget.h"

static int by_wall_time(const void *left, const void *right)
{
    const Share *a = left, *b = right;
    if (a->cost.wall_ns != b->cost.wall_ns)
        return ORDER(b->cost.wall_ns, a->cost.wall_ns);
    return a->phase != b->phase ? ORDER(a->phase, b->phase) : ORDER(a->library, b->library);
}

/* CPU time is known for a share if it is known for nearly all of its wall time. */
typedef struct {
    Share share;
    int64_t unread_ns;
} Sum;

static void add_piece(Sum *sum, const Piece *piece, int64_t wall_ns)
{
    int64_t whole_ns = piece->end_ns - piece->start_ns;
    Cost *cost = &sum->share.cost;
    cost->wall_ns += wall_ns;
    sum->share.estimated_ns += piece->estimated ? wall_ns : 0;
    if (!known(piece->cpu_ns)) {
        sum->unread_ns += wall_ns;
        return;
    }
    bool whole = wall_ns == whole_ns;
    cost->cpu_ns += whole ? piece->cpu_ns : figure_share(piece->cpu_ns, wall_ns, whole_ns);
    figure_add(&cost->major_faults,
               whole ? piece->major_faults : figure_share(piece->major_faults, wall_ns, whole_ns));
}

static Share finish(const Sum *sum)
{
    Share share = sum->share;
    if (sum->unread_ns > share.cost.wall_ns / 10)
        share.cost.cpu_ns = share.cost.major_faults = UNKNOWN;
    return share;
}

Budget budget_between(Arena *arena, const Process *process, int64_t start_ns, int64_t end_ns)
{
    Arena scratch = {0};
    ARRAY(Sum) sums = {0};
    Sum phases[PHASE_COUNT] = {0};
    /* For each library and phase, the place of its sum + 1. Row 0 is for no library. */
    uint32_t(*places)[PHASE_COUNT] =
        arena_alloc(&scratch, process->libraries.count + 1, sizeof *places);
    Budget budget = {0};
    ARRAY_EACH (piece, &process->timeline) {
        int64_t wall_ns = smaller(piece->end_ns, end_ns) - larger(piece->start_ns, start_ns);
        if (wall_ns <= 0)
            continue;
        uint32_t *place =
            &places[piece->library ? piece->library->traced->index + 1 : 0][piece->phase];
        if (!*place || !sums.items) {
            ARRAY_PUSH(&scratch, &sums)->share = (Share){piece->phase, piece->library, {0}, 0};
            *place = (uint32_t)sums.count;
        }
        add_piece(&sums.items[*place - 1], piece, wall_ns);
        add_piece(&phases[piece->phase], piece, wall_ns);
        budget.total_ns += wall_ns;
    }
    ARRAY_EACH (sum, &sums) {
        *ARRAY_PUSH(arena, &budget.shares) = finish(sum);
        Share *phase = &phases[sum->share.phase].share;
        if (sum->share.cost.wall_ns > phase->cost.wall_ns / 2)
            phase->library = sum->share.library;
    }
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        phases[phase].share.phase = phase;
        if (phases[phase].share.cost.wall_ns)
            *ARRAY_PUSH(arena, &budget.phases) = finish(&phases[phase]);
    }
    ARRAY_SORT(&budget.shares, by_wall_time);
    ARRAY_SORT(&budget.phases, by_wall_time);
    arena_free(&scratch);
    return budget;
}

int64_t budget_phase_ns(const Budget *budget, Phase phase)
{
    ARRAY_EACH (share, &budget->phases)
        if (share->phase == phase)
            return share->cost.wall_ns;
    return 0;
}

int64_t budget_share_ns(const Budget *budget, Phase phase, const Library *library)
{
    ARRAY_EACH (share, &budget->shares)
        if (share->phase == phase && share->library == library)
            return share->cost.wall_ns;
    return 0;
}

int64_t budget_sum_ns(const Budget *budget, bool (*wanted)(Phase))
{
    int64_t sum_ns = 0;
    ARRAY_EACH (share, &budget->phases)
        sum_ns += wanted(share->phase) ? share->cost.wall_ns : 0;
    return sum_ns;
}
