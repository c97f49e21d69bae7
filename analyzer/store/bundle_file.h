/* A recording and what its ELF files tell, as one gzipped tar file to attach to a ticket.
 * docs/format.md gives the layout. Bundles must open in every later release: only add members and
 * keys, which readers skip. A bundle is held in memory, in the arena, and never unpacked to disk.
 */
#pragma once

#include <jansson.h>

#include "store/source.h"

#define BUNDLE_TOP "firstcall-bundle/"
#define BUNDLE_MANIFEST "manifest.json"
#define BUNDLE_CATALOG "catalog.json"
#define BUNDLE_RECORDING "recording/"

enum {
    BUNDLE_FORMAT = 1,
    BUNDLE_LIMIT_BYTES = 1000 * 1000 * 1000, /* unpacked */
    BUNDLE_CATALOG_LIMIT_BYTES = 64 * 1000 * 1000,
    BUNDLE_MOST_WRAPPINGS = 2 /* archives around a bundle, as ticket systems make them */
};

/* The first goes by the file's magic number, and the second by its name. */
bool bundle_is_one(const char *path);
bool bundle_has_archive_name(const char *path);
/* Fills in a source that has its path and an empty catalog. */
bool bundle_read(Arena *arena, Source *source, Error *error);
/* The same from bytes in memory. */
bool bundle_read_bytes(Arena *arena, Bytes packed, Source *source, Error *error);
/* For a source whose files are listed: if they lie in an unpacked bundle, reads the rest of it. */
bool bundle_read_unpacked(Arena *arena, Source *source, Error *error);

/* catalog.json, in catalog_json.c and facts_json.c. The readers check every value. */
json_t *bundle_catalog_json(const Catalog *catalog);
void bundle_read_catalog(json_t *root, Catalog *catalog);
json_t *bundle_facts_json(const ElfFacts *facts);
const ElfFacts *bundle_read_facts(Arena *arena, json_t *object);
