/* slow-storage: all the time that was spent waiting for one file system. */
#include <limits.h>

#include "base/map.h"
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/rules.h"
#include "findings/wait/storage_cures.h"

static int by_time(const void *left, const void *right)
{
    const FileWait *const *a = left, *const *b = right;
    return (*a)->ns != (*b)->ns ? ORDER((*b)->ns, (*a)->ns) : strcmp((*a)->path, (*b)->path);
}

static const Library *library_of(const Stall *stall)
{
    const Process *process = stall->moment->process;
    for (size_t i = 0; process && i < process->libraries.count; i++)
        if (text_equal(process->libraries.items[i].path, stall->path))
            return &process->libraries.items[i];
    return NULL;
}

/* On a local disk, only paging shows a cold start. Without it, a slow import or read has a cause
 * that another rule knows better. */
static bool is_cold(const FileSystem *system)
{
    int64_t paging_ns = 0, all_ns = 0;
    ARRAY_EACH (stall, &system->stalls) {
        all_ns += stall->ns;
        paging_ns += stall->kind == STALL_LIBRARY ? stall->ns : 0;
    }
    return system->is_shared || system->is_image || paging_ns > all_ns / 4;
}

/* Spans name a library as ld.so found it, and samples name it with its links resolved. Where the
 * file is at hand, both come to one entry, which has the name that ld.so used. */
static FileWait *file_of(Review *review, StorageWait *sum, Map *by_path, const Stall *stall)
{
    FileWait *file = map_get(by_path, stall->path);
    if (file)
        return file;
    char real[PATH_MAX];
    const char *key = *stall->path == '/' && realpath(stall->path, real) ? real : stall->path;
    if (!(file = map_get(by_path, key)))
        file = *ARRAY_PUSH(review->scratch, &sum->files) = ARENA_NEW(review->scratch, FileWait);
    if (!file->library) {
        file->path = arena_strdup(review->arena, stall->path);
        file->library = library_of(stall);
    }
    *map_at(review->scratch, by_path, key) = file;
    return *map_at(review->scratch, by_path, stall->path) = file;
}

static StorageWait add_up(Review *review, const FileSystem *system, Claim *claim)
{
    StorageWait sum = {system, .by_kind = {0}};
    Map by_path = {0};
    bool takes_all = is_cold(system);
    ARRAY_EACH (stall, &system->stalls) {
        int64_t ns = takes_all || stall->kind == STALL_LIBRARY
                         ? claim_moment_part(review, claim, stall->moment, stall->ns)
                         : 0;
        sum.by_kind[stall->kind] += ns;
        if (!ns || !*stall->path || stall->kind == STALL_SEARCH || stall->kind == STALL_MODULE)
            continue;
        FileWait *file = file_of(review, &sum, &by_path, stall);
        file->ns += ns;
        file->paging_ns += stall->is_paging ? ns : 0;
    }
    ARRAY_SORT(&sum.files, by_time);
    return sum;
}

static const char *place_of(Arena *arena, const FileSystem *system)
{
    return system->mount && (system->is_shared || system->is_image)
               ? arena_printf(arena, "%s (%s)", system->mount, system->type)
               : arena_strdup(arena, system->type);
}

static const char *name_of(const FileWait *file)
{
    return file->library ? file->library->label : text_basename(file->path);
}

static void say_parts(Arena *arena, Finding *finding, const StorageWait *sum)
{
    static const char *const words[STALL_KIND_COUNT] = {
        [STALL_SEARCH] = "in searches for libraries",
        [STALL_LIBRARY] = "for libraries to be read",
        [STALL_MODULE] = "for Python's modules",
        [STALL_OTHER] = "for other files"};
    Strings parts = {0};
    for (StallKind kind = 0; kind < STALL_KIND_COUNT; kind++)
        if (sum->by_kind[kind] > finding->cost_ns / 20)
            *ARRAY_PUSH(arena, &parts) =
                arena_printf(arena, "%s %s", text_duration(arena, sum->by_kind[kind]), words[kind]);
    finding_say(arena, &finding->evidence, "On %s, it waited %s.", place_of(arena, sum->system),
                text_join(arena, &parts, ", "));
}

static void explain(Review *review, Finding *finding, const StorageWait *sum)
{
    Arena *arena = review->arena;
    const FileSystem *system = sum->system;
    const FileWait *worst = sum->files.count ? sum->files.items[0] : NULL;
    const char *place = place_of(arena, system);
    bool is_local = !system->is_shared && !system->is_image;
    if (worst && worst->library && (is_local || worst->ns > finding->cost_ns / 3))
        finding->library = worst->path;
    else if (worst && worst->ns > finding->cost_ns / 2)
        finding->owner = (Owner){OWNER_FILE, worst->path, NULL};
    else if (system->mount && !is_local)
        finding->owner = (Owner){OWNER_FILE, arena_strdup(arena, system->mount), NULL};
    if (worst && worst->ns >= finding->cost_ns - finding->cost_ns / 10) {
        const char *verb =
            !worst->library && worst->paging_ns > worst->ns / 2 ? "paging in" : "reading";
        finding->summary = arena_printf(arena, "%s %s from %s", verb, name_of(worst),
                                        is_local ? "storage" : place);
        finding_say(arena, &finding->evidence, "The process waited %s for %s to be %s from %s.",
                    text_duration(arena, worst->ns), worst->library ? name_of(worst) : worst->path,
                    *verb == 'p' ? "paged in" : "read", place);
        return;
    }
    finding->summary = is_local ? "reading libraries and other files from storage"
                                : arena_printf(arena, "waiting for the file system at %s", place);
    say_parts(arena, finding, sum);
    if (worst && worst->ns > finding->cost_ns / 10)
        finding_say(arena, &finding->evidence, "The slowest file was %s (%s).", name_of(worst),
                    text_duration(arena, worst->ns));
    if (system->is_shared && system->lookups.paths >= LEAST_FAILED_PROBES)
        finding_say(arena, &finding->evidence,
                    "Each node asks the server for at least %s paths, %s of them in vain.",
                    text_count(arena, system->lookups.paths),
                    text_count(arena, system->lookups.failed));
}

void rule_slow_storage(Review *review)
{
    FileSystems systems = storage_measure(review->scratch, review->wait);
    ARRAY_EACH (system, &systems) {
        Claim claim = {.estimated = true};
        StorageWait sum = add_up(review, *system, &claim);
        Finding *finding = review_add(review, FINDING_SLOW_STORAGE, NULL, &claim);
        if (!finding)
            continue;
        explain(review, finding, &sum);
        storage_cure(review, finding, &sum);
    }
}
