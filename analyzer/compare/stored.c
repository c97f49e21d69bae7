/* A side made of stored recordings. */
#include <dirent.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/text.h"
#include "compare/side.h"
#include "job/job.h"

/* The subdirectories, if there are several and no process's file lies beside them. */
static Strings subdirectories_of(Arena *arena, const char *path)
{
    Strings found = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, versionsort);
    bool has_files = false;
    for (int i = 0; i < count; i++) {
        struct stat status;
        const char *child = arena_printf(arena, "%s/%s", path, entries[i]->d_name);
        has_files |= text_ends_with(child, FORMAT_SUFFIX);
        if (*entries[i]->d_name != '.' && stat(child, &status) == 0 && S_ISDIR(status.st_mode))
            *ARRAY_PUSH(arena, &found) = child;
        free(entries[i]);
    }
    free(entries);
    return has_files || found.count < 2 ? (Strings){0} : found;
}

/* Ranks with no rank 0 among them are one node's share of a job. */
static bool is_part_of_job(const Run *run)
{
    if (run->job)
        return run->job->ranks.items[0].number > 0;
    int64_t least = UNKNOWN;
    ARRAY_EACH (process, &run->processes)
        if (known((*process)->rank) && (!known(least) || (*process)->rank < least))
            least = (*process)->rank;
    return least > 0;
}

static Strings recordings_in(Arena *arena, const char *path)
{
    Strings children = subdirectories_of(arena, path), whole = {0};
    bool one_job = false;
    ARRAY_EACH (child, &children) {
        Arena scratch = {0};
        Run run;
        Error ignored;
        if (run_load(&scratch, *child, &run, &ignored)) {
            one_job = is_part_of_job(&run);
            *ARRAY_PUSH(arena, &whole) = *child;
        }
        arena_free(&scratch);
        if (one_job || whole.count > MOST_RUNS)
            break;
    }
    if (one_job || !whole.count) {
        whole = (Strings){0};
        *ARRAY_PUSH(arena, &whole) = path;
    }
    return whole;
}

/* Why the run is left out, or NULL. A job that was terminated after it had started is no
 * failure. */
static const char *failure_of(Arena *arena, const Run *run)
{
    if (run->wait->end.kind == END_UNFINISHED)
        return "did not finish starting";
    int status = known(run->wait->stopped_ns) ? 0 : side_wait_status(run);
    bool ended =
        WIFSIGNALED(status) && (WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGKILL);
    return status && !ended ? text_wait_status(arena, status) : NULL;
}

static bool add_recording(Arena *arena, const char *path, Side *succeeded, Side *failed,
                          Error *error)
{
    Arena scratch = {0};
    Run run;
    bool loaded = side_read(&scratch, succeeded, path, &run, error);
    const char *failure = loaded ? failure_of(arena, &run) : NULL;
    if (failure)
        *ARRAY_PUSH(arena, &succeeded->failures) = failure;
    if (loaded)
        side_add(arena, failure ? failed : succeeded, &run);
    arena_free(&scratch);
    return loaded;
}

bool side_load(Arena *arena, const Strings *paths, Window window, Side *side, Error *error)
{
    Side failed = *side = (Side){.window = window};
    ARRAY_EACH (path, paths) {
        Strings recordings = recordings_in(arena, *path);
        if (side->timings.count + failed.timings.count + recordings.count > MOST_RUNS)
            return FAIL(error, "a side may have at most %d recordings, and %s goes past that",
                        MOST_RUNS, *path);
        ARRAY_EACH (recording, &recordings)
            if (!add_recording(arena, *recording, side, &failed, error))
                return false;
    }
    /* If every run failed or hung, those runs are still worth comparing. */
    if (!side->timings.count)
        *side = failed;
    return side_load_typical(arena, side, error);
}
