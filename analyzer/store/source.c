#include "store/source.h"

#include <dirent.h>

#include "base/text.h"
#include "ranks.h"
#include "recording/discreet.h"
#include "store/bundle_file.h"
#include "store/folder.h"
#include "store/namespaces.h"

static bool is_discreet;
static const char *given_until;

void source_be_discreet(const char *until)
{
    is_discreet = true;
    given_until = until;
}

bool source_is_discreet(void)
{
    return is_discreet;
}

static Strings archives_in(Arena *arena, const char *path)
{
    Strings archives = {0};
    DIR *directory = opendir(path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        if (!bundle_has_archive_name(entry->d_name))
            continue;
        const char *file = arena_printf(arena, "%s%s%s", path, text_ends_with(path, "/") ? "" : "/",
                                        entry->d_name);
        if (bundle_is_one(file))
            *ARRAY_PUSH(arena, &archives) = file;
    }
    if (directory)
        closedir(directory);
    ARRAY_SORT(&archives, folder_order);
    return archives;
}

bool source_open(Arena *arena, const char *path, Source *source, Error *error)
{
    *source = (Source){.path = path, .catalog = ARENA_NEW(arena, Catalog)};
    source->catalog->arena = arena;
    source->aliases = ARENA_NEW(arena, PidAliases);
    if (bundle_is_one(path))
        return bundle_read(arena, source, error);
    if (folder_list(arena, path, &source->files, error))
        return bundle_read_unpacked(arena, source, error);
    Strings archives = source->files.count ? (Strings){0} : archives_in(arena, path);
    if (archives.count > 1)
        return FAIL(error, "%s holds %zu archives, such as %s: name one", path, archives.count,
                    archives.items[0]);
    source->path = archives.count ? archives.items[0] : path;
    return archives.count && bundle_read(arena, source, error);
}

bool source_read(Arena *arena, const Source *source, size_t file, Bytes *bytes, Error *error)
{
    Arena scratch = {0};
    if (source->contents)
        *bytes = source->contents[file];
    bool was_read =
        source->contents || file_read(is_discreet ? &scratch : arena, source->files.items[file],
                                      TRACE_LIMIT_BYTES, bytes, error);
    if (was_read && is_discreet)
        *bytes = discreet_copy(arena, *bytes, given_until, NULL);
    arena_free(&scratch);
    return was_read;
}

Trace *source_decode(Arena *arena, const Source *source, size_t file, Error *error)
{
    Arena scratch = {0};
    Bytes bytes;
    Trace *trace = ARENA_NEW(arena, Trace);
    bool decoded = source_read(&scratch, source, file, &bytes, error) &&
                   trace_decode(arena, source->files.items[file], bytes, trace, error);
    arena_free(&scratch);
    if (decoded)
        namespaces_renumber(source, trace);
    return decoded ? trace : NULL;
}

size_t source_files_of_pid(const Source *source, size_t first)
{
    const char *const *files = source->files.items;
    size_t length = folder_pid_prefix_length(files[first]), end = first + 1;
    while (length && end < source->files.count && folder_pid_prefix_length(files[end]) == length &&
           strncmp(files[first], files[end], length) == 0)
        end++;
    return end - first;
}

const char *source_name_of(const Source *source, size_t file)
{
    const char *path = source->files.items[file], *rest = path + strlen(source->path);
    return *rest ? rest + strspn(rest, "/") : text_basename(path);
}

const char *source_directory_of(Arena *arena, const Source *source, size_t file)
{
    char *path = arena_printf(arena, "/%s", source_name_of(source, file));
    *strrchr(path, '/') = '\0';
    char *last = strrchr(path, '/');
    const char *number = last && text_starts_with(last + 1, RANKS_SHARD_PREFIX)
                             ? last + sizeof RANKS_SHARD_PREFIX
                             : "";
    int64_t first_rank = ranks_read_number(&number);
    if (last && first_rank > 0 && first_rank % RANKS_PER_SHARD == 0 && !*number)
        *last = '\0';
    return *path ? path + 1 : ".";
}
