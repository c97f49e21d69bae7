#include "recording/placement.h"

#include "base/text.h"
#include "recording/environment.h"

static const char *in_pairs(const void *variables, const char *name)
{
    return pairs_get(variables, name);
}

static const char *in_environment(const void *variables, const char *name)
{
    return environment_get(variables, name);
}

static Placement place_by(RanksLookup *lookup, const void *variables)
{
    Placement place = ranks_place(lookup, variables);
    int64_t *const numbers[] = {&place.rank, &place.local_rank, &place.size};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (*numbers[i] == RANKS_NONE)
            *numbers[i] = UNKNOWN;
    /* torchrun sets the run id to "none" when it has none. */
    if (text_equal(place.launch_id, "none"))
        place.launch_id = NULL;
    return place;
}

Placement placement_of(const Pairs *variables)
{
    return place_by(in_pairs, variables);
}

Placement placement_of_environment(const Strings *environment)
{
    return place_by(in_environment, environment);
}

/* `srun --pty bash` calls its shell rank 0, and the steps that are started from there inherit its
 * port. So what tells them apart is whether Slurm started this very process. */
bool placement_is_among_ranks(const Placement *place, const Strings *environment, int64_t pid)
{
    const char *task = environment_get(environment, "SLURM_TASK_PID");
    bool is_typed = text_equal(place->launcher, "Slurm") && place->rank == 0 &&
                    environment_get(environment, "SLURM_PTY_PORT") &&
                    (!task || strtoll(task, NULL, 10) != pid);
    return place->launcher && !is_typed &&
           (known(place->size) ? place->size > 1 : !text_equal(place->launcher, "torchrun"));
}

const char *placement_job_id(Arena *arena, const Placement *place)
{
    if (!place->batch_id || text_equal(place->batch_id, place->launch_id))
        return place->launch_id;
    /* Open MPI starts its first host's ranks itself, and only the others within a step. */
    const char *step = place->launch_id ? place->launch_id : place->step_id;
    return step ? arena_printf(arena, "%s.%s", place->batch_id, step) : place->batch_id;
}

const char *placement_shard(Arena *arena, const char *directory, const Placement *place)
{
    if (place->rank < RANKS_PER_SHARD)
        return directory;
    return arena_printf(arena, "%s/" RANKS_SHARD_PREFIX "%lld", directory,
                        (long long)(place->rank - place->rank % RANKS_PER_SHARD));
}
