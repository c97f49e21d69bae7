#include "inspect/servers.h"

#include <limits.h>

#include "base/mounts.h"
#include "base/path.h"
#include "base/text.h"

typedef struct {
    Arena *arena;
    Mounts mounts;
    Map real_paths; /* of directories; "" for one that is absent */
    ServerLoads loads;
} LoadCounter;

/* NULL unless the path is on a shared file system. */
static ServerLoad *load_of(LoadCounter *counter, const char *path)
{
    const Mount *mount = mounts_find(&counter->mounts, path);
    if (!mount || !mount_type_is_shared(mount->type))
        return NULL;
    ARRAY_EACH (load, &counter->loads)
        if (load->lookups.mount == mount->point)
            return load;
    ServerLoad *load = ARRAY_PUSH(counter->arena, &counter->loads);
    *load = (ServerLoad){mount->type, .lookups = {.mount = mount->point}};
    return load;
}

/* The path as far as its first name that is not a directory, with the links before that resolved.
 */
static const char *last_lookup(LoadCounter *counter, const char *path)
{
    Arena *arena = counter->arena;
    const char *directory = strchr(path, '/') ? path_parent(arena, path) : ".";
    void **known = map_at(arena, &counter->real_paths, directory);
    char resolved[PATH_MAX];
    if (!*known)
        *known = arena_strdup(arena, realpath(directory, resolved) ? resolved : "");
    const char *real = *known;
    if (!*real)
        return text_equal(directory, ".") ? path : last_lookup(counter, directory);
    ServerLoad *load = load_of(counter, real);
    if (load)
        lookups_add_found(arena, &load->lookups, real);
    return path_join(arena, real, text_basename(path));
}

static void add_file(LoadCounter *counter, const TreeLibrary *library)
{
    const char *name = last_lookup(counter, library->path);
    ServerLoad *load = load_of(counter, name);
    char real[PATH_MAX];
    if (load)
        lookups_add_found(counter->arena, &load->lookups, name);
    if (!realpath(library->path, real) || !(load = load_of(counter, real)))
        return;
    lookups_add_found(counter->arena, &load->lookups, real);
    load->file_count++;
    load->file_bytes += library->facts->file_bytes;
}

ServerLoads servers_measure(Arena *arena, const Tree *tree)
{
    LoadCounter counter = {arena, .mounts = mounts_read(arena)};
    bool any_shared = false;
    ARRAY_EACH (mount, &counter.mounts)
        any_shared |= mount_type_is_shared(mount->type);
    if (!any_shared)
        return counter.loads;
    ARRAY_EACH (library, &tree->libraries)
        if ((*library)->facts)
            add_file(&counter, *library);
    ARRAY_EACH (library, &tree->libraries) {
        ARRAY_EACH (probe, &(*library)->failed_probes) {
            const char *name = last_lookup(&counter, *probe);
            ServerLoad *load = load_of(&counter, name);
            if (load)
                lookups_add_missing(arena, &load->lookups, name);
        }
    }
    return counter.loads;
}
