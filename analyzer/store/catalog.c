#include "store/catalog.h"

#include <inttypes.h>

#include "base/text.h"

typedef char AddressKey[2 * sizeof(uint64_t) + 1];

static ElfFacts *headers_if_same(Arena *arena, const TraceLibrary *library)
{
    ElfFacts *facts = ARENA_NEW(arena, ElfFacts);
    Error ignored;
    if (!facts_read_headers(arena, library->path, facts, &ignored))
        return NULL;
    bool is_same = *library->build_id
                       ? text_equal(facts->build_id, library->build_id)
                       : !facts->build_id && facts->file_bytes == library->file_bytes;
    return is_same ? facts : NULL;
}

CatalogFile *catalog_file(Catalog *catalog, const TraceLibrary *library)
{
    Arena scratch = {0}, *arena = catalog->arena;
    void **place = map_at(arena, &catalog->by_identity,
                          arena_printf(&scratch, "%s %" PRId64 " %s", library->build_id,
                                       library->file_bytes, library->path));
    if (!*place) {
        CatalogFile *file = *place = ARENA_NEW(arena, CatalogFile);
        *file =
            (CatalogFile){arena_strdup(arena, library->path),
                          arena_strdup(arena, library->build_id), library->file_bytes,
                          .headers = catalog->from_bundle ? NULL : headers_if_same(arena, library)};
        *ARRAY_PUSH(arena, &catalog->files) = file;
    }
    arena_free(&scratch);
    return *place;
}

static const char *key_of(AddressKey key, uint64_t address)
{
    snprintf(key, sizeof(AddressKey), "%" PRIx64, address);
    return key;
}

CatalogAddress *catalog_address(Catalog *catalog, CatalogFile *file, uint64_t address)
{
    AddressKey key;
    void **place = map_at(catalog->arena, &file->by_address, key_of(key, address));
    if (!*place) {
        CatalogAddress *entry = *place = ARENA_NEW(catalog->arena, CatalogAddress);
        entry->address = address;
        *ARRAY_PUSH(catalog->arena, &file->addresses) = entry;
    }
    return *place;
}

const ElfFacts *catalog_facts(Catalog *catalog, const TraceLibrary *library)
{
    CatalogFile *file = catalog_file(catalog, library);
    if (file->headers && !file->facts_sought) {
        Error ignored;
        ElfFacts *facts = ARENA_NEW(catalog->arena, ElfFacts);
        file->facts = facts_read(catalog->arena, file->path, facts, &ignored) ? facts : NULL;
        file->facts_sought = true;
    }
    return file->facts;
}

static bool open_symbols(Catalog *catalog, CatalogFile *file)
{
    if (file->headers && !file->symbols) {
        Symbols *symbols = ARENA_NEW(catalog->arena, Symbols);
        file->symbols = symbols_open(file->path, file->build_id, symbols) ? symbols : NULL;
    }
    return file->symbols != NULL;
}

void catalog_name(Catalog *catalog, const TraceLibrary *library, Named **named, size_t count)
{
    CatalogFile *file = catalog_file(catalog, library);
    AddressKey key;
    bool any_new = false;
    for (size_t i = 0; i < count; i++) {
        const CatalogAddress *entry = map_get(&file->by_address, key_of(key, named[i]->address));
        named[i]->function = entry ? entry->function : NULL;
        any_new |= !entry;
    }
    if (!any_new || !open_symbols(catalog, file))
        return;
    for (size_t i = 0; i < count; i++)
        named[i]->function = NULL;
    symbols_name(catalog->arena, file->symbols, named, count);
    for (size_t i = 0; i < count; i++)
        catalog_address(catalog, file, named[i]->address)->function = named[i]->function;
}

void catalog_line(Catalog *catalog, const TraceLibrary *library, uint64_t address,
                  const char **file, int *line)
{
    CatalogFile *owner = catalog_file(catalog, library);
    CatalogAddress *entry = catalog_address(catalog, owner, address);
    if (!entry->line_sought && open_symbols(catalog, owner))
        symbols_line(catalog->arena, owner->symbols, address, &entry->file, &entry->line);
    entry->line_sought = true;
    *file = entry->file;
    *line = entry->line;
}

void catalog_close_files(Catalog *catalog)
{
    ARRAY_EACH (file, &catalog->files) {
        if ((*file)->symbols)
            symbols_close((*file)->symbols);
        (*file)->symbols = NULL;
    }
}
