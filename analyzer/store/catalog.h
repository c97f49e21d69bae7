/* The facts and symbols of a recording's ELF files, looked up once for all its processes. A bundle
 * carries a catalog in place of the files, so whatever a report learns from a file must come
 * through here. The catalog's arena owns the answers. Not for use by two threads. */
#pragma once

#include "base/map.h"
#include "elf/facts.h"
#include "elf/symbols.h"
#include "recording/trace.h"

typedef struct {
    uint64_t address;
    const char *function, *file; /* either may be NULL */
    int line;
    bool line_sought;
} CatalogAddress;

typedef struct {
    const char *path, *build_id; /* as recorded */
    int64_t file_bytes;
    ElfFacts *headers; /* NULL unless the file on this machine is the one that was recorded */
    bool facts_sought;
    const ElfFacts *facts;
    ARRAY(CatalogAddress *) addresses;
    Map by_address;
    Symbols *symbols; /* while the file is open */
} CatalogFile;

/* For one set of libraries that were loaded together: the paths of those that nothing in use binds
 * to. */
typedef struct {
    const char *key; /* stands for the set */
    Strings unreferenced;
} CatalogReferences;

typedef struct Catalog {
    Arena *arena;
    bool from_bundle; /* so it opens no file */
    ARRAY(CatalogFile *) files;
    Map by_identity;
    ARRAY(CatalogReferences) references;
} Catalog;

/* These three find nothing unless the file on this machine is the one that was recorded. */
const ElfFacts *catalog_facts(Catalog *catalog, const TraceLibrary *library);
void catalog_name(Catalog *catalog, const TraceLibrary *library, Named **named, size_t count);
void catalog_line(Catalog *catalog, const TraceLibrary *library, uint64_t address,
                  const char **file, int *line);
/* Closes the files that naming opened. The catalog stays in use. */
void catalog_close_files(Catalog *catalog);

/* The entries themselves, which are made if they are new. */
CatalogFile *catalog_file(Catalog *catalog, const TraceLibrary *library);
CatalogAddress *catalog_address(Catalog *catalog, CatalogFile *file, uint64_t address);
