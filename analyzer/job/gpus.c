/* The map of ranks to GPUs. A GPU is known by its UUID, since each rank may number them anew. */
#include "base/keyed.h"
#include "job/job.h"

static int by_host(const void *left, const void *right)
{
    const Gpu *a = left, *b = right;
    int64_t first_a = a->ranks.count ? a->ranks.items[0] : INT64_MAX;
    int64_t first_b = b->ranks.count ? b->ranks.items[0] : INT64_MAX;
    return a->host != b->host   ? ORDER(a->host, b->host)
           : first_a != first_b ? ORDER(first_a, first_b)
                                : strcmp(a->seen.uuid, b->seen.uuid);
}

static Gpu *gpu_for(Arena *arena, Job *job, Arena *scratch, Map *places, const Rank *rank,
                    const GpuSeen *seen)
{
    char key[96];
    snprintf(key, sizeof key, "%zu %s", rank->host, seen->uuid);
    Gpu *gpu = KEYED_ITEM(arena, &job->gpus, scratch, places, key);
    if (!gpu->seen.uuid)
        *gpu = (Gpu){.host = rank->host, .seen = *seen};
    return gpu;
}

void job_find_gpus(Arena *arena, Job *job)
{
    Arena scratch = {0};
    Map places = {0};
    ARRAY_EACH (rank, &job->ranks) {
        ARRAY_EACH (seen, &rank->summary->gpus) {
            Gpu *gpu = gpu_for(arena, job, &scratch, &places, rank, seen);
            if (seen->used)
                *ARRAY_PUSH(arena, &gpu->ranks) = rank->number;
        }
    }
    ARRAY_EACH (rank, &job->ranks)
        ARRAY_EACH (seen, &rank->summary->gpus)
            rank->shares_gpu |=
                seen->used && gpu_for(arena, job, &scratch, &places, rank, seen)->ranks.count > 1;
    ARRAY_SORT(&job->gpus, by_host);
    arena_free(&scratch);
}
