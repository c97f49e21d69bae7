#include "store/bundle_archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "store/bundle_file.h"
#include "store/folder.h"

enum {
    BLOCK_BYTES = 64 * 1024,
    MOST_NAME_BYTES = 4096,
    MOST_MANIFESTS = 64,
    TAR_MAGIC_OFFSET = 257
};

typedef struct {
    Arena *arena;
    struct archive *archive;
    const char *path;
    Members *members, *archives;
    Error *error;
    int64_t unpacked_bytes;
    size_t member_count, manifest_count;
} Reader;

bool bundle_is_one(const char *path)
{
    static const char *const magics[] = {"\x1f\x8b", "PK\3\4",           "BZh",
                                         "\3757zXZ", "\x28\xb5\x2f\xfd", "7z\xbc\xaf"};
    struct stat status;
    char start[TAR_MAGIC_OFFSET + sizeof "ustar"] = {0};
    int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    bool was_read = read(descriptor, start, sizeof start - 1) > 0;
    close(descriptor);
    bool is_archive = text_equal(start + TAR_MAGIC_OFFSET, "ustar");
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        is_archive |= text_starts_with(start, magics[i]);
    return was_read && is_archive && !text_starts_with(start, FORMAT_MAGIC);
}

bool bundle_has_archive_name(const char *path)
{
    static const char *const suffixes[] = {".gz",  ".tgz", ".tar", ".zip", ".xz",
                                           ".txz", ".bz2", ".zst", ".7z"};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return !folder_is_resource_fork(path);
    return false;
}

static bool fail_damaged(const Reader *reader, const char *why)
{
    return FAIL(reader->error, "%s is damaged or cut short: %s", reader->path,
                why ? why : "it ends too soon");
}

static bool fail_too_large(const Reader *reader, const char *what, int64_t limit_bytes)
{
    return FAIL(reader->error, "%s: %s is over the limit of %s, unpacked", reader->path, what,
                text_bytes(reader->arena, limit_bytes));
}

static bool keep(Reader *reader, Members *list, const char *name, int64_t size, int64_t limit_bytes)
{
    if (size > limit_bytes)
        return fail_too_large(reader, name, limit_bytes);
    uint8_t *data = arena_alloc(reader->arena, (size_t)size + 1, 1);
    *ARRAY_PUSH(reader->arena, list) =
        (Member){arena_strdup(reader->arena, name), {data, (size_t)size}};
    for (la_ssize_t got; size; data += got, size -= got)
        if ((got = archive_read_data(reader->archive, data, (size_t)size)) <= 0)
            return fail_damaged(reader, archive_error_string(reader->archive));
    return true;
}

static bool take_member(Reader *reader, struct archive_entry *entry)
{
    /* libarchive gives no name if the locale cannot encode it. A bundle has no such member. */
    const char *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
    int64_t size = archive_entry_size(entry);
    bool is_manifest = text_equal(text_basename(name), BUNDLE_MANIFEST);
    if (size < 0 || strlen(name) > MOST_NAME_BYTES || ++reader->member_count > FOLDER_MOST_FILES ||
        (reader->manifest_count += is_manifest) > MOST_MANIFESTS)
        return fail_damaged(reader, "it has too many members, or one with a bad name or size");
    figure_add(&reader->unpacked_bytes, size);
    /* The second limit includes the headers, which may be many or long. */
    if (reader->unpacked_bytes > BUNDLE_LIMIT_BYTES ||
        archive_filter_bytes(reader->archive, 0) > 2 * (int64_t)BUNDLE_LIMIT_BYTES)
        return fail_too_large(reader, "the bundle", BUNDLE_LIMIT_BYTES);
    if (archive_entry_filetype(entry) != AE_IFREG)
        return true;
    if (archive_entry_is_encrypted(entry))
        return FAIL(reader->error, "%s has a password: unpack it and name the directory",
                    reader->path);
    if (is_manifest || text_equal(text_basename(name), BUNDLE_CATALOG))
        return keep(reader, reader->members, name, size, BUNDLE_CATALOG_LIMIT_BYTES);
    if (folder_is_recording(name))
        return keep(reader, reader->members, name, size, TRACE_LIMIT_BYTES);
    return !bundle_has_archive_name(name) ||
           keep(reader, reader->archives, name, size, BUNDLE_LIMIT_BYTES);
}

static bool take_members(Reader *reader)
{
    for (struct archive_entry *entry;;) {
        int status = archive_read_next_header(reader->archive, &entry);
        if (status == ARCHIVE_EOF)
            return true;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_damaged(reader, archive_error_string(reader->archive));
        if (!take_member(reader, entry))
            return false;
    }
}

/* Not archive_read_support_format_all(), which would link an XML parser in: see store.mk. */
static bool open_archive(struct archive *archive, Packed packed)
{
    static int (*const supports[])(struct archive *) = {
        archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
        archive_read_support_filter_xz,   archive_read_support_filter_zstd,
        archive_read_support_format_tar,  archive_read_support_format_zip_seekable,
        archive_read_support_format_7zip};
    for (size_t i = 0; i < COUNT_OF(supports); i++)
        supports[i](archive);
    return (packed.descriptor < 0
                ? archive_read_open_memory(archive, packed.bytes.data, packed.bytes.size)
                : archive_read_open_fd(archive, packed.descriptor, BLOCK_BYTES)) == ARCHIVE_OK;
}

bool bundle_unpack(Arena *arena, Packed packed, Members *members, Members *archives, Error *error)
{
    Reader reader = {arena, archive_read_new(), packed.path, members, archives, .error = error};
    bool done = reader.archive && open_archive(reader.archive, packed)
                    ? take_members(&reader)
                    : FAIL(error, "%s is not a firstcall bundle, or is cut short", packed.path);
    archive_read_free(reader.archive);
    return done;
}
