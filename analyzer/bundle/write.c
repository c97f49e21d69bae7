#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

#include "base/text.h"
#include "bundle/bundle.h"

/* A member has no owner and no date, which would tell who made it and when. */
static bool add_member(struct archive *archive, const char *name, Bytes bytes)
{
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        return false;
    archive_entry_copy_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)bytes.size);
    bool added = archive_write_header(archive, entry) >= ARCHIVE_WARN &&
                 (!bytes.size ||
                  archive_write_data(archive, bytes.data, bytes.size) == (la_ssize_t)bytes.size);
    archive_entry_free(entry);
    return added;
}

/* Releases `value`. */
static Bytes bytes_of_json(Arena *arena, json_t *value)
{
    const size_t flags = JSON_INDENT(1) | JSON_PRESERVE_ORDER;
    size_t size = json_dumpb(value, NULL, 0, flags);
    char *text = arena_alloc(arena, size + 1, 1);
    json_dumpb(value, text, size, flags);
    json_decref(value);
    text[size] = '\n';
    return (Bytes){(const uint8_t *)text, size + 1};
}

static json_t *manifest_of(const Source *gathered, Bytes catalog)
{
    size_t unpacked = catalog.size;
    for (size_t i = 0; i < gathered->files.count; i++)
        unpacked += gathered->contents[i].size;
    return json_pack("{s:i, s:s, s:I, s:I, s:b, s:b}", "format", BUNDLE_FORMAT, "version",
                     FIRSTCALL_VERSION, "files", (json_int_t)gathered->files.count,
                     "unpacked_bytes", (json_int_t)unpacked, "partial", gathered->partial,
                     "redacted", gathered->redacted);
}

static bool add_members(Arena *scratch, struct archive *archive, const Source *gathered,
                        Bytes catalog)
{
    bool added = add_member(archive, BUNDLE_TOP BUNDLE_MANIFEST,
                            bytes_of_json(scratch, manifest_of(gathered, catalog))) &&
                 add_member(archive, BUNDLE_TOP BUNDLE_CATALOG, catalog);
    for (size_t i = 0; added && i < gathered->files.count; i++) {
        const char *name = source_name_of(gathered, i);
        added = add_member(archive,
                           arena_printf(scratch, BUNDLE_TOP BUNDLE_RECORDING "%s%s", name,
                                        text_ends_with(name, FORMAT_SUFFIX) ? "" : FORMAT_SUFFIX),
                           gathered->contents[i]);
    }
    return added;
}

bool bundle_write(const Source *gathered, FILE *out, Error *error)
{
    Arena scratch = {0};
    Bytes catalog = bytes_of_json(&scratch, bundle_catalog_json(gathered->catalog));
    struct archive *archive =
        catalog.size <= BUNDLE_CATALOG_LIMIT_BYTES ? archive_write_new() : NULL;
    errno = 0;
    bool written =
        archive && archive_write_set_format_gnutar(archive) == ARCHIVE_OK &&
        archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
        archive_write_set_filter_option(archive, "gzip", "timestamp", NULL) == ARCHIVE_OK &&
        archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
        archive_write_open_FILE(archive, out) == ARCHIVE_OK &&
        add_members(&scratch, archive, gathered, catalog) &&
        archive_write_close(archive) == ARCHIVE_OK && fflush(out) == 0;
    if (!written)
        error_set(error, "cannot write the bundle: %s",
                  !archive ? "its symbols are too many; take fewer jobs or ranks"
                  : errno  ? strerror(errno)
                           : archive_error_string(archive));
    archive_write_free(archive);
    arena_free(&scratch);
    return written;
}
