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
} Place;

typedef struct {
    Arena *arena;
    const Process *process;
    SearchRule rule;
    ARRAY(const Span *) searches;
    ARRAY(Place *) places; /* in the path's order */
    Map by_path;
    Place **by_directory; /* by TraceDirectory.index */
} Survey;

static char *tidied(Arena *arena, const char *path, size_t length)
{
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length ? arena_strndup(arena, path, length) : arena_strdup(arena, ".");
}

/* The shim records a library's path as absolute, and a probed directory as it was written. */
static const char *key_of(const Survey *survey, const char *path)
{
    const char *directory = process_fact(survey->process, "directory");
    if (*path == '/' || !directory)
        return path;
    while (text_starts_with(path, "./"))
        path += 2;
    return text_equal(path, ".") ? directory
                                 : arena_printf(survey->arena, "%s%s%s", directory,
                                                text_ends_with(directory, "/") ? "" : "/", path);
}

static Place *place_at(Survey *survey, const char *path)
{
    void **slot = map_at(survey->arena, &survey->by_path, key_of(survey, path));
    if (!*slot) {
        Place *place = *slot = ARENA_NEW(survey->arena, Place);
        *place = (Place){.path = path, .order = survey->places.count};
        *ARRAY_PUSH(survey->arena, &survey->places) = place;
    }
    return *slot;
}

/* NULL for a probe under another rule. */
static Place *place_of_probe(Survey *survey, const TraceProbe *probe)
{
    const TraceDirectory *traced = probe->directory;
    if (!traced || traced->rule != survey->rule)
        return NULL;
    Place **place = &survey->by_directory[traced->index];
    if (!*place)
        *place = place_at(survey, survey->process->traced_directories[traced->index]);
    return *place;
}

static bool is_direct(const TraceProbe *probe, const Place *place)
{
    return strlen(probe->directory->path) <= strlen(place->path) + 1;
}

/* Where the search found a new library along this path, or NULL. */
static Place *place_of_find(Survey *survey, const Span *search)
{
    if (!search->library || search->status != SEARCH_FOUND ||
        (SearchRule)(search->result & 0xff) != survey->rule)
        return NULL;
    const char *path = search->library->path, *hwcaps = strstr(path, "/glibc-hwcaps/");
    return place_at(survey, tidied(survey->arena, path,
                                   (size_t)((hwcaps ? hwcaps : text_basename(path)) - path)));
}

static void count_probes(Survey *survey, const Span *search)
{
    ARRAY_EACH (probe, &search->probes) {
        Place *place = place_of_probe(survey, probe);
        if (!place)
            continue;
        place->failed_probes++;
        place->direct_failures += is_direct(probe, place);
        figure_add(&place->failed_ns, probe->ns);
    }
}

/* A search that meets a loaded file under another name does not say where. It can only be the next
 * directory that exists, and ld.so probes one that does not exist only once. */
static void keep_place_of_alias(Survey *survey, const Span *search)
{
    size_t next = 0;
    ARRAY_EACH (probe, &search->probes) {
        const Place *place = place_of_probe(survey, probe);
        if (probe->directory && probe->directory->rule > survey->rule)
            return;
        next = place ? place->order + is_direct(probe, place) : next;
    }
    for (; next < survey->places.count; next++) {
        Place *place = survey->places.items[next];
        if (place->needed || place->direct_failures != 1) {
            place->needed = true;
            return;
        }
    }
}

static bool replays_alike(Survey *survey, const Span *search)
{
    const Place *found = place_of_find(survey, search);
    ARRAY_EACH (probe, &search->probes) {
        Place *place = place_of_probe(survey, probe);
        if (place && is_direct(probe, place))
            place->failed_for = search;
    }
    bool went_past =
        search->status == SEARCH_FAILED
            ? search->probes.count > 1
            : search->status == SEARCH_FOUND && (SearchRule)(search->result & 0xff) > survey->rule;
    size_t reach = found ? found->order : went_past ? survey->places.count : 0;
    for (size_t i = 0; i < reach; i++)
        if (survey->places.items[i]->needed && survey->places.items[i]->failed_for != search)
            return false;
    return true;
}

/* Directories that no search got as far as cost nothing, and may serve another run. */
static void keep_unreached(Survey *survey)
{
    const char *rest = process_variable(survey->process, "LD_LIBRARY_PATH");
    if (survey->rule != RULE_LIBRARY_PATH || process_fact(survey->process, "cut_variable"))
        return;
    for (; rest && *rest; rest += *rest != '\0') {
        size_t length = strcspn(rest, ":;"), known_count = survey->places.count;
        const char *path = tidied(survey->arena, rest, length);
        if (!strchr(path, '$') && place_at(survey, path)->order == known_count)
            survey->places.items[known_count]->needed = true;
        rest += length;
    }
}

static void gather(Survey *survey, const Library *requester)
{
    ARRAY_EACH (span, &survey->process->trace->spans)
        if ((*span)->kind == SPAN_SEARCH && (!requester || (*span)->caller == requester->traced))
            *ARRAY_PUSH(survey->arena, &survey->searches) = *span;
    ARRAY_EACH (search, &survey->searches) {
        count_probes(survey, *search);
        Place *found = place_of_find(survey, *search);
        if (found)
            found->needed = true;
    }
    ARRAY_EACH (search, &survey->searches)
        if ((*search)->status == SEARCH_ALREADY_LOADED && !strchr((*search)->text, '/'))
            keep_place_of_alias(survey, *search);
}

/* A program that this one starts inherits its LD_LIBRARY_PATH. */
static void keep_places_of(Survey *survey, const Strings *files)
{
    ARRAY_EACH (file, files) {
        const char *hwcaps = strstr(*file, "/glibc-hwcaps/");
        size_t length = (size_t)((hwcaps ? hwcaps : text_basename(*file)) - *file);
        Place *place = map_get(&survey->by_path, tidied(survey->arena, *file, length));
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
 * useless. NULL if the file is not at hand, or none is. */
static const char *shorten_written(Survey *survey, const Library *owner)
{
    Arena *arena = survey->arena;
    const ElfFacts *facts = owner->elf;
    const char *written = !facts                       ? NULL
                          : survey->rule == RULE_RPATH ? facts->rpath
                                                       : facts->runpath;
    const char *origin =
        tidied(arena, owner->path, (size_t)(text_basename(owner->path) - owner->path));
    Strings kept = {0};
    bool dropped = false;
    for (char *rest = written ? arena_strdup(arena, written) : NULL; rest;) {
        const char *entry = strsep(&rest, ":"), *path = with_origin(arena, entry, origin);
        const Place *place =
            map_get(&survey->by_path, key_of(survey, tidied(arena, path, strlen(path))));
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
    Survey survey = {&scratch, process, rule,
                     .by_directory =
                         arena_alloc(&scratch, process->trace->directories.count, sizeof(Place *))};
    gather(&survey, rule == RULE_RPATH && library_is(owner, LIBRARY_PROGRAM) ? NULL : owner);
    keep_places_of(&survey, others_files);
    /* A process that was stopped may have had more to load. */
    bool sound = process->complete;
    ARRAY_EACH (search, &survey.searches)
        sound = sound && replays_alike(&survey, *search);
    SearchPath result = {.directory_count = (int64_t)survey.places.count};
    keep_unreached(&survey);
    Strings kept = {0};
    ARRAY_EACH (each, &survey.places) {
        const Place *place = *each;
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
    const char *shorter = owner ? shorten_written(&survey, owner) : text_join(&scratch, &kept, ":");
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
