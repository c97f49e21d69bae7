#include "model/wait/storage.h"

#include "base/mounts.h"
#include "base/path.h"
#include "base/text.h"
#include "model/process/names.h"
#include "model/samples/sampled.h"

enum {
    /* A longer wait for one fault is a sleep, or a busy machine. */
    LONGEST_LOCAL_FAULT_NS = 10 * MILLISECOND,
    LONGEST_REMOTE_FAULT_NS = 100 * MILLISECOND,
    FAULT_CPU_NS = 30 * MICROSECOND, /* the kernel's own work on a read */
    /* What these take when the answer is in memory. */
    PROBE_NS = 3 * MICROSECOND,
    MODULE_FILE_NS = 150 * MICROSECOND
};

static FileSystem *add(Arena *arena, FileSystems *all, const char *mount, const char *type)
{
    FileSystem *system = *ARRAY_PUSH(arena, all) = ARENA_NEW(arena, FileSystem);
    *system = (FileSystem){mount ? arena_strdup(arena, mount) : NULL, arena_strdup(arena, type),
                           .is_shared = mount_type_is_shared(type),
                           .is_image = mount_type_is_image(type), .read_bytes = UNKNOWN};
    system->lookups.mount = mount ? system->mount : "/";
    return system;
}

static FileSystem *at_mount(const FileSystems *all, const char *mount)
{
    ARRAY_EACH (system, all)
        if (text_equal((*system)->mount, mount))
            return *system;
    return NULL;
}

void storage_note_mounts(Arena *arena, FileSystems *all, const Trace *trace)
{
    ARRAY_EACH (mount, &trace->mounts) {
        FileSystem *system = at_mount(all, mount->point);
        (system ? system : add(arena, all, mount->point, mount->type))->magic = mount->filesystem;
    }
}

static bool holds_better(const FileSystem *system, const FileSystem *best, const char *path)
{
    return system->mount && path_is_within(path, system->mount) &&
           (!best || !best->mount || !path_is_within(path, best->mount) ||
            path_is_within(system->mount, best->mount));
}

/* A path may reach its file system through a link, and then only the file system's magic number
 * identifies it. */
FileSystem *storage_of_path(Arena *arena, FileSystems *all, const char *path, uint32_t magic)
{
    FileSystem *best = NULL;
    const char *type = magic ? filesystem_name(arena, magic) : "storage";
    ARRAY_EACH (system, all)
        if (((*system)->magic ? (*system)->magic == magic : text_equal((*system)->type, type)) &&
            (!best || holds_better(*system, best, path)))
            best = *system;
    if (!best)
        (best = add(arena, all, NULL, type))->magic = magic;
    return best;
}

FileSystem *storage_of_target(Arena *arena, FileSystems *all, const SampledTarget *target)
{
    if (!target || !*target->detail || *target->path != '/' || target->cause < CAUSE_RUNNING ||
        (target->cause > CAUSE_METADATA && target->cause != CAUSE_PAGING))
        return NULL;
    FileSystem *known = *target->mount ? at_mount(all, target->mount) : NULL;
    ARRAY_EACH (system, all)
        if (!known && (!*target->mount || !(*system)->mount) &&
            text_starts_with(target->detail, (*system)->type))
            known = *system;
    if (known && !known->mount && *target->mount)
        known->mount = known->lookups.mount = target->mount;
    return known ? known : add(arena, all, *target->mount ? target->mount : NULL, target->detail);
}

FileSystem *storage_of_directory(const FileSystems *all, const char *directory)
{
    FileSystem *best = NULL;
    ARRAY_EACH (system, all)
        if (holds_better(*system, best, directory))
            best = *system;
    return best && (best->is_shared || best->is_image) ? best : NULL;
}

typedef struct {
    Arena *arena;
    const Wait *wait;
    FileSystems all;
    bool any_faults;
} StallSearch;

/* A stall, with the file system that it will be added to. */
typedef struct {
    FileSystem *system;
    Stall stall;
} Candidate;

typedef ARRAY(Candidate) Candidates;

static bool is_slow_kind(const FileSystem *system)
{
    return system->is_shared || system->is_image;
}

static void add_stall(StallSearch *search, Candidates *candidates, FileSystem *system, Stall stall)
{
    if (system && stall.ns > 0)
        *ARRAY_PUSH(search->arena, candidates) = (Candidate){system, stall};
}

/* The moment's share of a figure that is for its whole piece or span. */
static int64_t share_of(const Moment *moment, int64_t ns, int64_t whole_ns)
{
    return whole_ns > 0 ? figure_share(smaller(larger(ns, 0), whole_ns),
                                       smaller(moment_ns(moment), whole_ns), whole_ns)
                        : 0;
}

static void add_probe_stalls(StallSearch *search, Candidates *candidates, const Moment *moment)
{
    const Span *span = moment->piece->span;
    ARRAY_EACH (probe, &span->probes) {
        const char *path = probe->directory ? probe->directory->path : "";
        add_stall(search, candidates, storage_of_directory(&search->all, path),
                  (Stall){moment, share_of(moment, probe->ns - PROBE_NS, span->net_ns),
                          STALL_SEARCH, path, false});
    }
}

static FileSystem *system_of(StallSearch *search, const Library *library)
{
    return storage_of_path(search->arena, &search->all, library->path, library->traced->filesystem);
}

/* In preload mode ld.so's work is one lump. It goes to a shared file system, if one is in it. */
static FileSystem *system_of_lump(StallSearch *search, const Process *process)
{
    FileSystem *found = NULL;
    ARRAY_EACH (library, &process->libraries) {
        FileSystem *system =
            library_is(library, LIBRARY_AT_START) && !library_is(library, LIBRARY_SHIM)
                ? system_of(search, library)
                : NULL;
        found = !found || (system && !is_slow_kind(found) && is_slow_kind(system)) ? system : found;
    }
    return found;
}

static void add_paging_stall(StallSearch *search, Candidates *candidates, const Moment *moment)
{
    const Piece *piece = moment->piece;
    bool is_lump = piece->phase == PHASE_LOADER && !piece->library && !piece->span;
    if (!known(piece->cpu_ns) || !(piece->library || is_lump))
        return;
    int64_t faults = or_zero(piece->major_faults), whole_ns = piece->end_ns - piece->start_ns;
    bool opens = piece->span && piece->span->kind == SPAN_MAP;
    if (!faults && !opens)
        return;
    FileSystem *system =
        is_lump ? system_of_lump(search, moment->process) : system_of(search, piece->library);
    if (!system)
        return;
    int64_t ns = whole_ns - piece->cpu_ns;
    /* Opening a file and reading its headers wait without a fault. */
    if (!opens || !is_slow_kind(system))
        ns = smaller(ns, figure_share(faults,
                                      is_slow_kind(system) ? LONGEST_REMOTE_FAULT_NS
                                                           : LONGEST_LOCAL_FAULT_NS,
                                      1));
    ns += smaller(piece->cpu_ns, figure_share(faults, FAULT_CPU_NS, 1));
    search->any_faults |= faults > 0;
    add_stall(search, candidates, system,
              (Stall){moment, share_of(moment, ns, whole_ns), STALL_LIBRARY,
                      is_lump ? "" : piece->library->path, true});
}

/* A top-level module is sought along all of sys.path, so the slowest entry may be another. */
static void add_module_stall(StallSearch *search, Candidates *candidates, const Moment *moment)
{
    const Span *span = moment->piece->span;
    const Import *import = python_import_of(&moment->process->python, span);
    const Package *package = import ? import->package : NULL;
    const char *directory = package ? package->directory : NULL;
    FileSystem *system = directory ? storage_of_path(search->arena, &search->all, directory,
                                                     package->filesystem_magic)
                                   : NULL;
    const char *slowest = process_fact(moment->process, "python_slow_directory");
    if (span->kind == SPAN_FIND && slowest && (!system || !is_slow_kind(system)) &&
        (!import || *span->text || !strchr(import->module, '.')))
        system = storage_of_directory(&search->all, directory = slowest);
    int64_t ns = share_of(moment, span->net_ns - MODULE_FILE_NS, span->net_ns);
    /* A step that asked a file server counts wholly as the server's, including the wait for a CPU
     * that follows. */
    ns = system && is_slow_kind(system) && ns > 0
             ? moment_ns(moment)
             : smaller(ns, moment_ns(moment) - moment->queued_ns);
    add_stall(search, candidates, system, (Stall){moment, ns, STALL_MODULE, directory, false});
}

bool storage_is_code(const char *path, const char *exe)
{
    const char *name = text_basename(path);
    return text_ends_with(name, ".so") || strstr(name, ".so.") || text_equal(path, exe);
}

static StallKind kind_of(const Moment *moment, const char *path)
{
    const char *name = text_basename(path);
    if (moment->phase == PHASE_SEARCH)
        return STALL_SEARCH;
    if (phase_is_loader(moment->phase) ||
        storage_is_code(path, moment->node ? moment->node->exe : NULL))
        return STALL_LIBRARY;
    return moment->phase == PHASE_IMPORT_SEARCH || text_ends_with(name, ".py") ||
                   text_ends_with(name, ".pyc") || strstr(path, "/site-packages")
               ? STALL_MODULE
               : STALL_OTHER;
}

static void add_sampled_stall(StallSearch *search, Candidates *candidates, const Moment *moment,
                              const Moment *seen)
{
    const SampledTarget *target = seen->observation ? seen->observation->target : NULL;
    if (seen->phase != PHASE_READ || !target || target->cause == CAUSE_RUNNING)
        return;
    add_stall(search, candidates, storage_of_target(search->arena, &search->all, target),
              (Stall){moment, moment_ns(seen), kind_of(moment, target->path), target->path,
                      target->cause == CAUSE_PAGE_FAULT || target->cause == CAUSE_PAGING});
}

static void add_moment(StallSearch *search, const Moment *moment, Candidates *candidates)
{
    const Span *span = moment->piece ? moment->piece->span : NULL;
    bool is_exact =
        span && (span->probes.count || span->kind == SPAN_FIND || span->kind == SPAN_READ);
    if (moment->piece && moment->process && !moment->observation) {
        if (span && span->probes.count)
            add_probe_stalls(search, candidates, moment);
        else if (is_exact)
            add_module_stall(search, candidates, moment);
        else
            add_paging_stall(search, candidates, moment);
    }
    bool any_slow = search->any_faults;
    ARRAY_EACH (system, &search->all)
        any_slow |= is_slow_kind(*system);
    Moments seen = {0};
    if (phase_is_sampled(moment->phase))
        add_sampled_stall(search, candidates, moment, moment);
    else if (any_slow && !candidates->count && !is_exact)
        sampled_within(search->wait->sampled, moment, &seen);
    ARRAY_EACH (part, &seen)
        add_sampled_stall(search, candidates, moment, part);
}

static int by_wait(const void *left, const void *right)
{
    const FileSystem *a = *(FileSystem *const *)left, *b = *(FileSystem *const *)right;
    return a->wait_ns != b->wait_ns ? ORDER(b->wait_ns, a->wait_ns)
                                    : strcmp(a->lookups.mount, b->lookups.mount);
}

FileSystems storage_measure(Arena *arena, const Wait *wait)
{
    StallSearch search = {arena, .wait = wait};
    ARRAY_EACH (node, &wait->tree->nodes)
        if ((*node)->process)
            storage_note_mounts(arena, &search.all, (*node)->process->trace);
    Candidates candidates = {0};
    ARRAY_EACH (moment, &wait->run) {
        candidates.count = 0;
        if (moment->phase != PHASE_FIRSTCALL)
            add_moment(&search, moment, &candidates);
        ARRAY_EACH (candidate, &candidates) {
            *ARRAY_PUSH(arena, &candidate->system->stalls) = candidate->stall;
            candidate->system->wait_ns += moment->start_ns < wait->end_ns ? candidate->stall.ns : 0;
        }
    }
    storage_count_load(arena, wait, &search.all);
    FileSystems used = {0};
    ARRAY_EACH (system, &search.all)
        if ((*system)->stalls.count || (*system)->lookups.paths)
            *ARRAY_PUSH(arena, &used) = *system;
    ARRAY_SORT(&used, by_wait);
    return used;
}
