#include "elf/unresolved.h"

#include <limits.h>

#include "base/map.h"
#include "base/text.h"
#include "elf/bytes.h"
#include "elf/relocations.h"
#include "elf/versions.h"

enum {
    LONGEST_SYMBOL = 4096,
    MOST_WANTED = 1 << 20
};

typedef struct {
    Unresolved what;
    bool defined;
} Wanted;

typedef struct {
    Arena scratch, *arena;
    const Tree *tree;
    UnresolvedList found;
    Strings *defined_versions; /* by library */
    ARRAY(Wanted *) wanted;
    Map by_name;

    /* Of the file being read. */
    const TreeLibrary *library;
    Image image;
    Elf_Data *symbols;
    VersionNeeds needs;
} Check;

static const TreeLibrary *provider_of(const TreeLibrary *requester, const VersionNeed *need)
{
    ARRAY_EACH (needed, &requester->needs)
        if (need && (*needed)->facts &&
            (text_equal((*needed)->name, need->file) ||
             text_equal((*needed)->facts->soname, need->file)))
            return *needed;
    return NULL;
}

/* ld.so only warns of a library that has no versions at all. */
static bool lacks_version(const Check *check, const TreeLibrary *provider, const VersionNeed *need)
{
    if (!provider || need->weak)
        return false;
    const Strings *defined = &check->defined_versions[provider->index];
    ARRAY_EACH (name, defined)
        if (text_equal(*name, need->name))
            return false;
    return defined->count > 0;
}

static void read_versions(Check *check)
{
    check->defined_versions[check->library->index] =
        versions_defined(&check->scratch, &check->image);
}

static void want_symbol(void *context, RelocationKind kind, uint32_t index)
{
    Check *check = context;
    GElf_Sym symbol;
    if (!index || index > INT_MAX || !gelf_getsym(check->symbols, (int)index, &symbol) ||
        symbol.st_shndx != SHN_UNDEF || GELF_ST_BIND(symbol.st_info) != STB_GLOBAL ||
        check->wanted.count == MOST_WANTED)
        return;
    const char *name = bytes_text(check->image.strings, symbol.st_name, LONGEST_SYMBOL);
    if (!name || !*name || map_get(&check->by_name, name))
        return;
    const VersionNeed *need = versions_of_symbol(&check->image, &check->needs, index);
    const TreeLibrary *provider = provider_of(check->library, need);
    if (need ? lacks_version(check, provider, need)
             : !check->tree->libraries.items[0]->facts->is_program)
        return;
    Wanted *wanted = *ARRAY_PUSH(&check->scratch, &check->wanted) =
        ARENA_NEW(&check->scratch, Wanted);
    wanted->what = (Unresolved){check->library, provider, need ? need->name : NULL,
                                arena_strdup(&check->scratch, name),
                                kind == RELOCATION_PLT && !check->library->facts->bind_now};
    *map_at(&check->scratch, &check->by_name, wanted->what.symbol) = wanted;
}

static void read_needs(Check *check)
{
    check->needs = versions_needed(check->arena, &check->image);
    ARRAY_EACH (need, &check->needs) {
        const TreeLibrary *provider = provider_of(check->library, need);
        if (lacks_version(check, provider, need))
            *ARRAY_PUSH(check->arena, &check->found) =
                (Unresolved){check->library, provider, .version = need->name};
    }
    relocations_walk(&check->image, want_symbol, check);
}

static void read_exports(Check *check)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(check->symbols, i, &symbol); i++) {
        const char *name = image_symbol_is_exported(&symbol)
                               ? bytes_text(check->image.strings, symbol.st_name, LONGEST_SYMBOL)
                               : NULL;
        Wanted *wanted = name ? map_get(&check->by_name, name) : NULL;
        if (wanted)
            wanted->defined = true;
    }
}

/* Whether every file could be read. */
static bool each_file(Check *check, void (*visit)(Check *check))
{
    bool whole = true;
    ARRAY_EACH (library, &check->tree->libraries) {
        Error ignored;
        if (!(*library)->facts || !image_open((*library)->path, &check->image, &ignored)) {
            whole = false;
            continue;
        }
        check->library = *library;
        check->symbols = image_symbols(&check->image);
        whole &= check->symbols != NULL;
        visit(check);
        image_close(&check->image);
    }
    return whole;
}

UnresolvedList unresolved_find(Arena *arena, const Tree *tree)
{
    Check check = {.arena = arena, .tree = tree};
    check.defined_versions = arena_alloc(&check.scratch, tree->libraries.count, sizeof(Strings));
    each_file(&check, read_versions);
    if (each_file(&check, read_needs) && each_file(&check, read_exports)) {
        ARRAY_EACH (wanted, &check.wanted) {
            if ((*wanted)->defined)
                continue;
            Unresolved *unresolved = ARRAY_PUSH(arena, &check.found);
            *unresolved = (*wanted)->what;
            unresolved->symbol = arena_strdup(arena, unresolved->symbol);
        }
    }
    arena_free(&check.scratch);
    return check.found;
}
