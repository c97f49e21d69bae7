#include "launch/own_files.h"

#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "recording/environment.h"
#include "recording/placement.h"

static char is_own, is_foreign; /* their addresses are the verdicts */

const char *own_files_new_id(Arena *arena)
{
    uint64_t id;
    if (getrandom(&id, sizeof id, GRND_NONBLOCK) != sizeof id)
        id = (uint64_t)clock_read_ns(CLOCK_REALTIME);
    return arena_printf(arena, "%016llx", (unsigned long long)id);
}

static bool is_of_same_job(Arena *arena, const Strings *environment, const Trace *trace)
{
    Placement here = placement_of_environment(environment), there = placement_of(&trace->variables);
    return placement_is_among_ranks(&here, environment, getpid()) &&
           text_equal(here.launcher, there.launcher) && here.size == there.size &&
           text_equal(placement_job_id(arena, &here), placement_job_id(arena, &there));
}

/* NULL while too little of the file has been written to tell. */
static void *examine(const OwnFiles *own, const Source *source, size_t file)
{
    Arena scratch = {0};
    Error ignored;
    const Trace *trace = source_decode(&scratch, source, file, &ignored);
    void *verdict = NULL;
    if (trace && (text_equal(pairs_get(&trace->variables, RUN_VARIABLE),
                             environment_get(own->environment, RUN_VARIABLE)) ||
                  is_of_same_job(&scratch, own->environment, trace)))
        verdict = &is_own;
    else if (trace && (trace->libraries.count || trace->outcome))
        verdict = &is_foreign;
    arena_free(&scratch);
    return verdict;
}

bool own_files_open(Arena *scratch, OwnFiles *own, Source *source, Error *error)
{
    if (!source_open(scratch, own->directory, source, error))
        return false;
    Strings files = {0};
    for (size_t file = 0; file < source->files.count; file++) {
        void **verdict = map_at(&own->arena, &own->verdicts, source->files.items[file]);
        if (!*verdict)
            *verdict = examine(own, source, file);
        if (*verdict == &is_own)
            *ARRAY_PUSH(scratch, &files) = source->files.items[file];
    }
    source->files = files;
    return files.count || FAIL(error, "this run's files have gone from %s", own->directory);
}

void own_files_free(OwnFiles *own)
{
    arena_free(&own->arena);
}
