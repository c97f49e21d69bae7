#include "image/contents.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"

#define BYTECODE_FOLDER "__pycache__"

enum {
    /* An unused folder stays real from this size on. Each costs every node a mount and look-ups. */
    MANY_ENTRIES = 100,
    MUCH_DATA_BYTES = 64 << 20,
    MOST_UNUSED_FOLDERS = 16,
    /* A start touches a small part of a larger library, so it is not read ahead. */
    LARGEST_AHEAD_BYTES = 128 << 20,
    NOT_REAL = -1
};

typedef struct {
    const char *path;
    struct stat status;
    size_t end; /* the index after all that it holds */
    int real;   /* a RealReason, or NOT_REAL */
    bool is_loaded;
    /* These cover all that it holds. */
    bool has_loaded, has_code;
    int64_t checked_count, bytes;
} Entry;

typedef struct {
    Arena *arena;
    const Used *used;
    const Trees *trees;
    Strings *omitted;
    ARRAY(Entry *) entries;
} Walk;

static int64_t time_of(const struct stat *status)
{
    return status->st_mtim.tv_sec * SECOND + status->st_mtim.tv_nsec;
}

static bool is_from_run(const Walk *walk, const Entry *entry)
{
    return time_of(&entry->status) >= walk->used->start_ns &&
           time_of(&entry->status) <= walk->used->end_ns;
}

static bool is_named(const char *path, const char *pattern)
{
    return fnmatch(pattern, text_basename(path), FNM_EXTMATCH) == 0;
}

/* A library, or a module's source or bytecode. */
static bool is_loaded(const Walk *walk, const char *path)
{
    if (!is_named(path, "*.py?(c)"))
        return map_get(&walk->used->loaded, path);
    const char *name = text_basename(path), *folder = path_parent(walk->arena, path);
    if (is_named(folder, BYTECODE_FOLDER))
        folder = path_parent(walk->arena, folder);
    name = arena_strndup(walk->arena, name, strcspn(name, "."));
    return map_get(&walk->used->loaded,
                   text_equal(name, "__init__") ? folder : path_join(walk->arena, folder, name));
}

static Entry *visit(Walk *walk, const char *path, const Entry *parent);

/* Python's own bytecode is no reason to keep a folder real: it goes by its source's time. */
static void visit_children(Walk *walk, Entry *folder)
{
    struct dirent **names = NULL;
    int count = scandir(folder->path, &names, NULL, alphasort);
    bool is_bytecode = is_named(folder->path, BYTECODE_FOLDER);
    bool written = false, got_bytecode = is_bytecode;
    for (int i = 0; i < count; i++) {
        const char *name = names[i]->d_name;
        const Entry *child = is_named(name, ".?(.)")
                                 ? NULL
                                 : visit(walk, path_join(walk->arena, folder->path, name), folder);
        if (child) {
            bool is_new = is_from_run(walk, child);
            got_bytecode |= is_new && text_equal(name, BYTECODE_FOLDER);
            written |= is_new && !S_ISDIR(child->status.st_mode) && !is_named(name, "*.pyc");
            folder->has_loaded |= child->has_loaded;
            folder->has_code |= child->has_code;
            folder->checked_count += is_bytecode ? 0 : child->checked_count;
            folder->bytes += child->bytes;
        }
        free(names[i]);
    }
    free(names);
    if (count < 0)
        folder->real = REAL_CLOSED;
    else if (written || (is_from_run(walk, folder) && !got_bytecode))
        folder->real = REAL_WRITTEN;
}

/* NULL for what is omitted. */
static Entry *visit(Walk *walk, const char *path, const Entry *parent)
{
    struct stat status;
    if (walk->entries.count > CONTENTS_MOST_PATHS || lstat(path, &status) != 0)
        return NULL;
    if (!(S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode) ||
          (S_ISREG(status.st_mode) && access(path, R_OK) == 0))) {
        *ARRAY_PUSH(walk->arena, walk->omitted) = path;
        return NULL;
    }
    Entry *entry = *ARRAY_PUSH(walk->arena, &walk->entries) = ARENA_NEW(walk->arena, Entry);
    *entry = (Entry){path, status, .real = NOT_REAL, .checked_count = 1};
    if (S_ISDIR(status.st_mode)) {
        ARRAY_EACH (own, &walk->trees->own)
            entry->real = text_equal(path, *own) ? REAL_OWN : entry->real;
        if (parent && status.st_dev != parent->status.st_dev)
            entry->real = REAL_CLOSED;
        if (entry->real == NOT_REAL)
            visit_children(walk, entry);
    } else if (S_ISREG(status.st_mode)) {
        entry->has_loaded = entry->is_loaded = is_loaded(walk, path);
        entry->has_code = is_named(path, "*.@(py|pyc|so|so.*)") ||
                          (parent && is_named(parent->path, "@(bin|sbin|libexec)"));
        entry->bytes = status.st_size;
    }
    entry->end = walk->entries.count;
    return entry;
}

static int64_t weight_of(const Entry *entry)
{
    return entry->checked_count + entry->bytes / (MUCH_DATA_BYTES / MANY_ENTRIES);
}

static int by_weight(const void *left, const void *right)
{
    const Entry *const *a = left, *const *b = right;
    int order = ORDER(weight_of(*b), weight_of(*a));
    return order ? order : strcmp((*a)->path, (*b)->path);
}

static void leave_out_unused(Walk *walk)
{
    ARRAY(Entry *) unused = {0};
    for (size_t i = 0; i < walk->entries.count;) {
        Entry *entry = walk->entries.items[i];
        bool is_unused = S_ISDIR(entry->status.st_mode) && entry->real == NOT_REAL &&
                         !entry->has_loaded && weight_of(entry) >= MANY_ENTRIES &&
                         (!entry->has_code || is_named(entry->path, "@(test?(s)|include|share)"));
        if (is_unused)
            *ARRAY_PUSH(walk->arena, &unused) = entry;
        i = is_unused || entry->real != NOT_REAL ? entry->end : i + 1;
    }
    ARRAY_SORT(&unused, by_weight);
    for (size_t i = 0; i < unused.count; i++)
        if (i < MOST_UNUSED_FOLDERS || unused.items[i]->bytes >= MUCH_DATA_BYTES)
            unused.items[i]->real = REAL_UNUSED;
}

/* Python reads a module's source only if it has no bytecode. */
static bool is_read_first(Arena *arena, const Entry *entry)
{
    if (!entry->is_loaded || entry->bytes > LARGEST_AHEAD_BYTES)
        return false;
    return !is_named(entry->path, "*.py") ||
           access(path_join(arena, path_parent(arena, entry->path), BYTECODE_FOLDER), F_OK) != 0;
}

static void add(Arena *arena, Contents *contents, const Entry *entry)
{
    bool is_folder = S_ISDIR(entry->status.st_mode);
    if (is_folder && !is_named(entry->path, BYTECODE_FOLDER))
        *ARRAY_PUSH(arena, &contents->folders) = entry->path;
    if (is_folder)
        return;
    if (is_read_first(arena, entry))
        *ARRAY_PUSH(arena, &contents->first) = entry->path;
    contents->file_count++;
    contents->loaded_count += entry->is_loaded;
    contents->bytes += entry->bytes;
    if (strstr(entry->path, "/" BYTECODE_FOLDER "/"))
        return;
    contents->checked_count++;
    for (const char *letter = entry->path; *letter; letter++)
        contents->checksum = contents->checksum * 31 + (unsigned char)*letter;
    contents->checksum += (uint64_t)time_of(&entry->status) + (uint64_t)entry->bytes;
}

bool contents_find(Arena *arena, const Used *used, const Trees *trees, Contents *contents,
                   Error *error)
{
    *contents = (Contents){0};
    Walk walk = {arena, used, trees, .omitted = &contents->omitted};
    ARRAY_EACH (tree, &trees->chosen)
        visit(&walk, *tree, NULL);
    if (walk.entries.count > CONTENTS_MOST_PATHS)
        return FAIL(error, "the software has over %s files; leave some out with --without",
                    text_count(arena, CONTENTS_MOST_PATHS));
    leave_out_unused(&walk);
    for (size_t i = 0, tree_end = 0; i < walk.entries.count;) {
        const Entry *entry = walk.entries.items[i];
        bool is_tree = i >= tree_end, is_real = entry->real != NOT_REAL;
        tree_end = is_tree ? entry->end : tree_end;
        if (is_real)
            *ARRAY_PUSH(arena, &contents->real_folders) =
                (RealFolder){entry->path, (RealReason)entry->real};
        else if (is_tree)
            *ARRAY_PUSH(arena, &contents->trees) = entry->path;
        if (is_real && !is_tree)
            *ARRAY_PUSH(arena, &contents->gaps) = entry->path;
        if (!is_real)
            add(arena, contents, entry);
        i = is_real ? entry->end : i + 1;
    }
    return true;
}
