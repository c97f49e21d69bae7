/* What a bundle's members mean, wherever they were found. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/text.h"
#include "store/bundle_archive.h"
#include "store/bundle_file.h"
#include "store/fields.h"
#include "store/folder.h"
#include "store/gzip_check.h"

static bool fail_damaged(const Source *source, const char *why, Error *error)
{
    return FAIL(error, "%s is damaged or cut short: %s", source->path, why);
}

static json_t *parse(Bytes bytes)
{
    return json_loadb((const char *)bytes.data, bytes.size, 0, NULL);
}

static bool read_manifest(Arena *arena, Bytes bytes, Source *source, int64_t *files, Error *error)
{
    json_t *root = parse(bytes);
    int64_t format = field_count(json_object_get(root, "format"));
    bool too_large =
        json_integer_value(json_object_get(root, "unpacked_bytes")) > BUNDLE_LIMIT_BYTES;
    *files = field_count(json_object_get(root, "files"));
    source->partial = json_is_true(json_object_get(root, "partial"));
    source->redacted = json_is_true(json_object_get(root, "redacted"));
    json_decref(root);
    if (source->partial)
        *ARRAY_PUSH(arena, &source->notes) =
            "This bundle holds only some of the ranks that were recorded.";
    if (source->redacted)
        *ARRAY_PUSH(arena, &source->notes) =
            "In this bundle, user names, host names and home directories are stand-ins.";
    if (format > BUNDLE_FORMAT)
        return FAIL(
            error,
            "%s is a bundle of format %lld, and this firstcall reads up to %d: use a newer one",
            source->path, (long long)format, BUNDLE_FORMAT);
    if (too_large)
        return FAIL(error, "%s: the bundle is over the limit of %s, unpacked", source->path,
                    text_bytes(arena, BUNDLE_LIMIT_BYTES));
    return format > 0 || fail_damaged(source, "its manifest is not JSON, or has no format", error);
}

static bool read_catalog(Bytes bytes, Source *source, Error *error)
{
    json_t *root = parse(bytes);
    source->catalog->from_bundle = true;
    bundle_read_catalog(root, source->catalog);
    json_decref(root);
    return root || fail_damaged(source, BUNDLE_CATALOG " is not JSON", error);
}

static const Member *find_member(const Members *members, const char *name)
{
    ARRAY_EACH (member, members)
        if (text_equal(member->name, name))
            return member;
    return NULL;
}

/* The folder in which the members were packed, with its slash: "firstcall-bundle/" at first, but
 * whoever packs them again may rename it, nest it or leave it out. NULL unless there is exactly one
 * such folder. */
static const char *find_top(Arena *arena, const Members *members, size_t *count)
{
    const char *top = NULL;
    ARRAY_EACH (member, members) {
        const char *base = text_basename(member->name);
        if (!text_equal(base, BUNDLE_MANIFEST))
            continue;
        const char *folder = arena_strndup(arena, member->name, (size_t)(base - member->name));
        const char *recording = arena_printf(arena, "%s" BUNDLE_RECORDING, folder);
        bool has_recording = false;
        ARRAY_EACH (other, members)
            has_recording |= text_starts_with(other->name, recording);
        if (!has_recording && !text_ends_with(folder, BUNDLE_TOP))
            continue;
        top = folder;
        if (++*count > 1)
            return NULL;
    }
    return top;
}

static void take_recording(Arena *arena, const Members *members, const char *top, Source *source)
{
    const char *prefix = arena_printf(arena, "%s" BUNDLE_RECORDING, top);
    Bytes *contents = arena_alloc(arena, members->count, sizeof *contents);
    ARRAY_EACH (member, members) {
        if (!text_starts_with(member->name, prefix) || !folder_is_recording(member->name))
            continue;
        contents[source->files.count] = member->bytes;
        *ARRAY_PUSH(arena, &source->files) =
            arena_printf(arena, "%s/%s", source->path, member->name + strlen(prefix));
    }
    source->contents = contents;
}

static bool take_bundle(Arena *arena, Members *members, const char *top, Source *source,
                        Error *error)
{
    ARRAY_SORT(members, folder_order);
    const Member *manifest = find_member(members, arena_printf(arena, "%s" BUNDLE_MANIFEST, top));
    const Member *catalog = find_member(members, arena_printf(arena, "%s" BUNDLE_CATALOG, top));
    int64_t stated_files;
    if (!read_manifest(arena, manifest->bytes, source, &stated_files, error) ||
        (catalog && !read_catalog(catalog->bytes, source, error)))
        return false;
    take_recording(arena, members, top, source);
    return (catalog && source->files.count && (int64_t)source->files.count >= stated_files) ||
           fail_damaged(source, "it lacks some of its files", error);
}

static bool read_packed(Arena *arena, Packed packed, Source *source, Error *error)
{
    for (int wrappings = 0;; wrappings++) {
        Members members = {0}, archives = {0};
        size_t count = 0;
        if (!bundle_unpack(arena, packed, &members, &archives, error))
            return false;
        if (!source->damage && !gzip_is_sound(packed))
            source->damage =
                arena_printf(arena, "%s fails its checksum", text_basename(source->path));
        const char *top = find_top(arena, &members, &count);
        if (top)
            return take_bundle(arena, &members, top, source, error);
        if (count || archives.count > 1)
            return FAIL(error, "%s holds several bundles or archives: unpack it and name one",
                        source->path);
        if (!archives.count || wrappings == BUNDLE_MOST_WRAPPINGS)
            return FAIL(error,
                        "%s is not a firstcall bundle; if it holds a recording, unpack it and "
                        "name the directory",
                        source->path);
        packed = (Packed){source->path, -1, archives.items->bytes};
    }
}

bool bundle_read_bytes(Arena *arena, Bytes packed, Source *source, Error *error)
{
    return read_packed(arena, (Packed){source->path, -1, packed}, source, error);
}

bool bundle_read(Arena *arena, Source *source, Error *error)
{
    int descriptor = open(source->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, "cannot open %s: %s", source->path, strerror(errno));
    bool done = read_packed(arena, (Packed){source->path, .descriptor = descriptor}, source, error);
    close(descriptor);
    return done;
}

/* The folder of the unpacked bundle that holds all of these files, with its slash; or NULL. */
static const char *top_around(Arena *arena, const Strings *files)
{
    const char *first = files->items[0];
    for (const char *at = first; (at = strstr(at, BUNDLE_RECORDING)); at++) {
        const char *top = arena_strndup(arena, first, (size_t)(at - first));
        if ((at == first || at[-1] == '/') &&
            text_starts_with(files->items[files->count - 1],
                             arena_printf(arena, "%s" BUNDLE_RECORDING, top)) &&
            access(arena_printf(arena, "%s" BUNDLE_MANIFEST, top), F_OK) == 0 &&
            access(arena_printf(arena, "%s" BUNDLE_CATALOG, top), F_OK) == 0)
            return top;
    }
    return NULL;
}

bool bundle_read_unpacked(Arena *arena, Source *source, Error *error)
{
    const char *top = top_around(arena, &source->files);
    if (!top)
        return true;
    const char *recording = arena_printf(arena, "%s" BUNDLE_RECORDING, top);
    if (strlen(source->path) < strlen(recording) - 1)
        source->path = arena_strndup(arena, recording, strlen(recording) - 1);
    Arena scratch = {0};
    Bytes manifest, catalog;
    int64_t stated_files;
    bool done = file_read(&scratch, arena_printf(&scratch, "%s" BUNDLE_MANIFEST, top),
                          BUNDLE_CATALOG_LIMIT_BYTES, &manifest, error) &&
                read_manifest(arena, manifest, source, &stated_files, error) &&
                file_read(&scratch, arena_printf(&scratch, "%s" BUNDLE_CATALOG, top),
                          BUNDLE_CATALOG_LIMIT_BYTES, &catalog, error) &&
                read_catalog(catalog, source, error);
    arena_free(&scratch);
    return done;
}
