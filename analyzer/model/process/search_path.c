/* Taking directories out of a path changes nothing as long as each one in which a search ended
 * stays, and the order is kept. Every search starts at the path's head, so the order in which
 * directories are first probed is the path's own. The result is then checked by replaying each
 * search: it must be on record as having failed in every directory that would come first. */
#include "model/process/search_path.h"

#include "base/map.h"
#include "base/text.h"

typedef struct {
    const char *path;
    int64_t failed_probes, failed_ns;
    int64_t direct_failures; /* not counting its hwcaps subdirectories */
    const Span *failed_for;  /* the latest search to fail in it, while replaying */
    size_t order;
    bool needed;
} PathEntry;

typedef struct {
    Arena *arena;
    const Process *process;
    SearchRule rule;
    ARRAY(const Span *) searches;
    ARRAY(PathEntry *) places; /* in the path's order */
    Map by_path;
    PathEntry **by_directory; /* by TraceDirectory.index */
} Replay;

static char *tidied(Arena *arena, const char *path, size_t length)
{
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length ? arena_strndup(arena, path, length) : arena_strdup(arena, ".");
}

/* The shim records a library's path as absolute, and a probed directory as it was written. */
static const char *key_of(const Replay *replay, const char *path)
{
    const char *directory = process_fact(replay->process, "directory");
    if (*path == '/' || !directory)
        return path;
    while (text_starts_with(path, "./"))
        path += 2;
    return text_equal(path, ".") ? directory
                                 : arena_printf(replay->arena, "%s%s%s", directory,
                                                text_ends_with(directory, "/") ? "" : "/", path);
}

static PathEntry *place_at(Replay *replay, const char *path)
{
    void **slot = map_at(replay->arena, &replay->by_path, key_of(replay, path));
    if (!*slot) {
        PathEntry *place = *slot = ARENA_NEW(replay->arena, PathEntry);
        *place = (PathEntry){.path = path, .order = replay->places.count};
        *ARRAY_PUSH(replay->arena, &replay->places) = place;
    }
    return *slot;
}

/* NULL for a probe under another rule. */
static PathEntry *place_of_probe(Replay *replay, const TraceProbe *probe)
{
    const TraceDirectory *traced = probe->directory;
    if (!traced || traced->rule != replay->rule)
        return NULL;
    PathEntry **place = &replay->by_directory[traced->index];
    if (!*place)
        *place = place_at(replay, replay->process->traced_directories[traced->index]);
    return *place;
}

static bool is_direct(const TraceProbe *probe, const PathEntry *place)
{
    return strlen(probe->directory->path) <= strlen(place->path) + 1;
}

/* Where the search found a new library along this path, or NULL. */
static PathEntry *place_of_find(Replay *replay, const Span *search)
{
    if (!search->library || search->status != SEARCH_FOUND ||
        (SearchRule)(search->result & 0xff) != replay->rule)
        return NULL;
    const char *path = search->library->path, *hwcaps = strstr(path, "/glibc-hwcaps/");
    return place_at(replay, tidied(replay->arena, path,
                                   (size_t)((hwcaps ? hwcaps : text_basename(path)) - path)));
}

static void count_probes(Replay *replay, const Span *search)
{
    ARRAY_EACH (probe, &search->probes) {
        PathEntry *place = place_of_probe(replay, probe);
        if (!place)
            continue;
        place->failed_probes++;
        place->direct_failures += is_direct(probe, place);
        figure_add(&place->failed_ns, probe->ns);
    }
}

/* A search that finds an already loaded file under another name does not record where. The place
 * can only be the next directory that exists, and ld.so probes a missing directory only once. */
static void keep_place_of_alias(Replay *replay, const Span *search)
{
    size_t next = 0;
    ARRAY_EACH (probe, &search->probes) {
        const PathEntry *place = place_of_probe(replay, probe);
        if (probe->directory && probe->directory->rule > replay->rule)
            return;
        next = place ? place->order + is_direct(probe, place) : next;
    }
    for (; next < replay->places.count; next++) {
        PathEntry *place = replay->places.items[next];
        if (place->needed || place->direct_failures != 1) {
            place->needed = true;
            return;
        }
    }
}

static bool replays_alike(Replay *replay, const Span *search)
{
    const PathEntry *found = place_of_find(replay, search);
    ARRAY_EACH (probe, &search->probes) {
        PathEntry *place = place_of_probe(replay, probe);
        if (place && is_direct(probe, place))
            place->failed_for = search;
    }
    bool went_past =
        search->status == SEARCH_FAILED
            ? search->probes.count > 1
            : search->status == SEARCH_FOUND && (SearchRule)(search->result & 0xff) > replay->rule;
    size_t reach = found ? found->order : went_past ? replay->places.count : 0;
    for (size_t i = 0; i < reach; i++)
        if (replay->places.items[i]->needed && replay->places.items[i]->failed_for != search)
            return false;
    return true;
}

/* Directories that no search got as far as cost nothing, and may serve another run. */
static void keep_unreached(Replay *replay)
{
    const char *rest = process_variable(replay->process, "LD_LIBRARY_PATH");
    if (replay->rule != RULE_LIBRARY_PATH || process_fact(replay->process, "cut_variable"))
        return;
    for (; rest && *rest; rest += *rest != '\0') {
        size_t length = strcspn(rest, ":;"), known_count = replay->places.count;
        const char *path = tidied(replay->arena, rest, length);
        if (!strchr(path, '$') && place_at(replay, path)->order == known_count)
            replay->places.items[known_count]->needed = true;
        rest += length;
    }
}

static void gather(Replay *replay, const Library *requester)
{
    ARRAY_EACH (span, &replay->process->trace->spans)
        if ((*span)->kind == SPAN_SEARCH && (!requester || (*span)->caller == requester->traced))
            *ARRAY_PUSH(replay->arena, &replay->searches) = *span;
    ARRAY_EACH (search, &replay->searches) {
        count_probes(replay, *search);
        PathEntry *found = place_of_find(replay, *search);
        if (found)
            found->needed = true;
    }
    ARRAY_EACH (search, &replay->searches)
        if ((*search)->status == SEARCH_ALREADY_LOADED && !strchr((*search)->text, '/'))
            keep_place_of_alias(replay, *search);
}

/* A program that this one starts inherits its LD_LIBRARY_PATH. */
static void keep_places_of(Replay *replay, const Strings *files)
{
    ARRAY_EACH (file, files) {
        const char *hwcaps = strstr(*file, "/glibc-hwcaps/");
        size_t length = (size_t)((hwcaps ? hwcaps : text_basename(*file)) - *file);
        PathEntry *place = map_get(&replay->by_path, tidied(replay->arena, *file, length));
        if (place)
            place->needed = true;
    }
}

static const char *with_origin(Arena *arena, const char *entry, const char *origin)
{
    static const char *const spellings[] = {"$ORIGIN", "${ORIGIN}"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (text_starts_with(entry, spellings[i]))
            return arena_printf(arena, "%s%s", origin, entry + strlen(spellings[i]));
    return entry;
}

/* A file's own path as it is written, $ORIGIN and all, less the entries that are known to be
 * useless. NULL if the file is not available, or no entry is useless. */
static const char *shorten_written(Replay *replay, const Library *owner)
{
    Arena *arena = replay->arena;
    const ElfFacts *facts = owner->elf;
    const char *written = !facts                       ? NULL
                          : replay->rule == RULE_RPATH ? facts->rpath
                                                       : facts->runpath;
    const char *origin =
        tidied(arena, owner->path, (size_t)(text_basename(owner->path) - owner->path));
    Strings kept = {0};
    bool dropped = false;
    for (char *rest = written ? arena_strdup(arena, written) : NULL; rest;) {
        const char *entry = strsep(&rest, ":"), *path = with_origin(arena, entry, origin);
        const PathEntry *place =
            map_get(&replay->by_path, key_of(replay, tidied(arena, path, strlen(path))));
        if (place && !place->needed)
            dropped = true;
        else
            *ARRAY_PUSH(arena, &kept) = entry;
    }
    return dropped ? text_join(arena, &kept, ":") : NULL;
}

/* The program's RPATH serves every library. */
static SearchPath judge(Arena *arena, const Process *process, SearchRule rule, const Library *owner,
                        const Strings *others_files)
{
    Arena scratch = {0};
    Replay replay = {&scratch, process, rule,
                     .by_directory = arena_alloc(&scratch, process->trace->directories.count,
                                                 sizeof(PathEntry *))};
    gather(&replay, rule == RULE_RPATH && library_is(owner, LIBRARY_PROGRAM) ? NULL : owner);
    keep_places_of(&replay, others_files);
    /* A process that was stopped may have had more to load. */
    bool sound = process->complete;
    ARRAY_EACH (search, &replay.searches)
        sound = sound && replays_alike(&replay, *search);
    SearchPath result = {.directory_count = (int64_t)replay.places.count};
    keep_unreached(&replay);
    Strings kept = {0};
    ARRAY_EACH (each, &replay.places) {
        const PathEntry *place = *each;
        result.failed_probes += place->failed_probes;
        figure_add(&result.failed_ns, place->failed_ns);
        if (place->needed) {
            *ARRAY_PUSH(&scratch, &kept) = place->path;
            sound &= !strpbrk(place->path, ":;$");
            continue;
        }
        result.useless_count++;
        result.useless_probes += place->failed_probes;
        figure_add(&result.useless_ns, place->failed_ns);
    }
    const char *shorter = owner ? shorten_written(&replay, owner) : text_join(&scratch, &kept, ":");
    if (sound && result.useless_count && shorter)
        result.shorter = arena_strdup(arena, shorter);
    arena_free(&scratch);
    return result;
}

SearchPath search_path_of_variable(Arena *arena, const Process *process,
                                   const Strings *others_files)
{
    return judge(arena, process, RULE_LIBRARY_PATH, NULL, others_files);
}

SearchPath search_path_of_file(Arena *arena, const Process *process, SearchRule rule,
                               const Library *owner)
{
    SearchPath path = judge(arena, process, rule, owner, &(Strings){0});
    /* No search says whose RPATH it went along, so only the program's can be shortened. */
    if (rule == RULE_RPATH && !library_is(owner, LIBRARY_PROGRAM))
        path.shorter = NULL;
    return path;
}

OwnSearches search_path_own_searches(const Process *process)
{
    Arena scratch = {0};
    int64_t *by_requester = arena_alloc(&scratch, process->libraries.count, sizeof(int64_t));
    OwnSearches searches = {0};
    ARRAY_EACH (span, &process->trace->spans) {
        const Library *requester = process_library(process, (*span)->caller);
        ARRAY_EACH (probe, &(*span)->probes) {
            if (!requester || !probe->directory ||
                (probe->directory->rule != RULE_RPATH && probe->directory->rule != RULE_RUNPATH))
                continue;
            int64_t *ns = &by_requester[requester->traced->index];
            figure_add(ns, probe->ns);
            figure_add(&searches.failed_ns, probe->ns);
            searches.failed_probes++;
            if (!searches.worst || *ns > by_requester[searches.worst->traced->index])
                searches.worst = requester;
        }
    }
    arena_free(&scratch);
    return searches;
}
