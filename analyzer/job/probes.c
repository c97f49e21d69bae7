/* The whole job's failed probes, as the file server meets them. */
#include "base/keyed.h"
#include "base/text.h"
#include "job/job.h"

/* A probe's directory has no file system on record, but a library that was found in it has. */
static void find_filesystems(Job *job, const LibraryList *libraries)
{
    Arena scratch = {0};
    Map by_directory = {0};
    ARRAY_EACH (each, libraries) {
        const char *path = (*each)->path, *slash = strrchr(path, '/');
        if (slash)
            *map_at(&scratch, &by_directory,
                    arena_strndup(&scratch, path, (size_t)(slash - path))) = (void *)*each;
    }
    ARRAY_EACH (directory, &job->directories) {
        const LibraryFile *file = map_get(&by_directory, directory->totals.path);
        directory->filesystem = file ? file->filesystem : NULL;
        directory->remote = file && file->remote;
    }
    arena_free(&scratch);
}

static int by_probes(const void *left, const void *right)
{
    const Directory *a = &((const JobDirectory *)left)->totals;
    const Directory *b = &((const JobDirectory *)right)->totals;
    return a->failed_probes != b->failed_probes ? ORDER(b->failed_probes, a->failed_probes)
           : a->failed_ns != b->failed_ns       ? ORDER(b->failed_ns, a->failed_ns)
                                                : strcmp(a->path, b->path);
}

void job_find_probes(Arena *arena, Job *job)
{
    Arena scratch = {0};
    Map places = {0};
    const LibraryList *libraries = job->ranks.items->summary->libraries;
    job->failed_probes = job->failed_ns = job->probes_per_second = UNKNOWN;
    ARRAY_EACH (rank, &job->ranks) {
        figure_add(&job->failed_probes, rank->summary->failed_probes);
        ARRAY_EACH (directory, &rank->summary->directories) {
            Directory *totals =
                &KEYED_ITEM(arena, &job->directories, &scratch, &places, directory->path)->totals;
            if (!totals->path)
                *totals = (Directory){.path = directory->path, .rule = directory->rule};
            figure_add(&totals->failed_probes, directory->failed_probes);
            figure_add(&totals->failed_ns, directory->failed_ns);
            figure_add(&job->failed_ns, directory->failed_ns);
        }
    }
    arena_free(&scratch);
    ARRAY_SORT(&job->directories, by_probes);
    find_filesystems(job, libraries);
    if (known(job->failed_probes))
        figure_add(&job->failed_ns, 0);
    if (known(job->failed_probes) && job->wait.median_ns > 0)
        job->probes_per_second = figure_share(job->failed_probes, SECOND, job->wait.median_ns);
}
