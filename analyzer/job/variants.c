/* Finds the ranks that loaded other files than most did. Order does not count; a build id does. A
 * rank that is stuck has not loaded all that it would, and is left out. */
#include "base/keyed.h"
#include "job/job.h"

typedef struct {
    const LibraryList *list;
    RankNumbers ranks;
} Group;

static const char *key_of(Arena *arena, const LibraryFile *file)
{
    return arena_printf(arena, "%s %s", file->build_id, file->path);
}

/* The same for any order, and however often a file was loaded. */
static const char *set_key(Arena *arena, const LibraryList *list)
{
    Arena scratch = {0};
    Map seen = {0};
    unsigned long long sum = 0;
    ARRAY_EACH (file, list) {
        /* The texts are pooled, so their addresses stand for them. */
        uint64_t hash =
            ((uintptr_t)(*file)->path * 31 + (uintptr_t)(*file)->build_id) * 0x9e3779b97f4a7c15U;
        size_t before = seen.count;
        if (keyed_index(&scratch, &seen, (*file)->path) == before)
            sum += (hash ^ hash >> 31) * 0xbf58476d1ce4e5b9U;
    }
    arena_free(&scratch);
    return arena_printf(arena, "%llx", sum);
}

static LibraryList files_not_in(Arena *arena, const LibraryList *list, const LibraryList *other)
{
    Arena scratch = {0};
    Map seen = {0};
    LibraryList only = {0};
    ARRAY_EACH (file, other)
        keyed_index(&scratch, &seen, key_of(&scratch, *file));
    ARRAY_EACH (file, list) {
        size_t before = seen.count;
        if (keyed_index(&scratch, &seen, key_of(&scratch, *file)) == before)
            *ARRAY_PUSH(arena, &only) = *file;
    }
    arena_free(&scratch);
    return only;
}

static int by_size(const void *left, const void *right)
{
    const RankNumbers *a = &((const Group *)left)->ranks, *b = &((const Group *)right)->ranks;
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->items[0], b->items[0]);
}

void job_find_variants(Arena *arena, Job *job)
{
    Arena scratch = {0};
    Map keys = {0}, places = {0};
    ARRAY(Group) groups = {0};
    ARRAY_EACH (rank, &job->ranks) {
        const LibraryList *list = rank->summary->libraries;
        if (rank->stuck || !list->count)
            continue;
        void **key = map_at(&scratch, &keys, arena_printf(&scratch, "%p", (const void *)list));
        *key = *key ? *key : (void *)set_key(&scratch, list);
        Group *group = KEYED_ITEM(&scratch, &groups, &scratch, &places, *key);
        group->list = group->list ? group->list : list;
        *ARRAY_PUSH(arena, &group->ranks) = rank->number;
    }
    ARRAY_SORT(&groups, by_size);
    for (size_t i = 1; i < groups.count && i <= JOB_MOST_VARIANTS; i++) {
        const LibraryList *usual = groups.items[0].list, *own = groups.items[i].list;
        *ARRAY_PUSH(arena, &job->variants) =
            (Variant){groups.items[i].ranks, files_not_in(arena, own, usual),
                      files_not_in(arena, usual, own)};
    }
    job->variant_count = groups.count ? groups.count - 1 : 0;
    arena_free(&scratch);
}
