#include "findings/job/sample.h"

#include "load/scan.h"
#include "model/process/files.h"

enum {
    SLOWEST_SAMPLED = 3
};

static void take(Arena *arena, RankList *sample, size_t most, const Rank *rank)
{
    ARRAY_EACH (taken, sample)
        if (*taken == rank)
            return;
    if (sample->count < most)
        *ARRAY_PUSH(arena, sample) = rank;
}

static int by_number(const void *left, const void *right)
{
    return ORDER((*(const Rank *const *)left)->number, (*(const Rank *const *)right)->number);
}

RankList job_sample(Arena *arena, const Job *job, size_t most)
{
    RankList sample = {0};
    if (job->ranks.count <= most) {
        ARRAY_EACH (rank, &job->ranks)
            *ARRAY_PUSH(arena, &sample) = rank;
        return sample;
    }
    take(arena, &sample, most, job->pace_setter);
    take(arena, &sample, most, job->median);
    take(arena, &sample, most, job->ranks.items);
    for (size_t i = 0; i < SLOWEST_SAMPLED; i++) {
        if (i < job->stuck.count)
            take(arena, &sample, most, job_rank_numbered(job, job->stuck.items[i].ranks.items[0]));
        if (i < job->slowest.count)
            take(arena, &sample, most, job->slowest.items[i]);
        if (i < job->variants.count)
            take(arena, &sample, most,
                 job_rank_numbered(job, job->variants.items[i].ranks.items[0]));
    }
    for (size_t i = 1, room = most - sample.count; i <= room && job->slowest.count; i++)
        take(arena, &sample, most, job->slowest.items[(job->slowest.count - 1) * i / room]);
    ARRAY_SORT(&sample, by_number);
    return sample;
}

Process *job_read_rank(Arena *arena, const Job *job, const Rank *rank)
{
    Process *process = scan_reload(arena, job->source, rank->summary);
    if (process)
        files_attach(arena, process);
    return process;
}
