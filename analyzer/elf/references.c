#include "elf/references.h"

#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "elf/bytes.h"
#include "elf/exports.h"
#include "elf/relocations.h"
#include "elf/versions.h"

enum {
    MOST_WORK = 512 << 20 /* bytes of names and tables read, over the whole tree */
};

typedef struct {
    Image image;
    Exports exports;
} File;

/* A binding is news only if its target is not yet known to be referenced. Few such libraries remain
 * after a while, so each symbol is looked up in those first, and seldom in the whole tree. */
typedef struct {
    Arena arena;
    const TreeLibraries *libraries;
    File *files;
    TreeLibraries unreferenced; /* in load order */
    TreeLibraries reached;
    size_t work;

    /* Of the file being read. */
    const TreeLibrary *requester;
    size_t earlier_count; /* at most so many of `unreferenced` come before it */
    bool *asked;          /* by symbol */
} Binder;

static void add_binding(Binder *binder, TreeLibrary *definer)
{
    if (definer == binder->requester || definer->referenced)
        return;
    definer->referenced = true;
    definer->reachable = binder->requester->reachable;
    if (definer->reachable)
        *ARRAY_PUSH(&binder->arena, &binder->reached) = definer;
    size_t kept = 0;
    ARRAY_EACH (library, &binder->unreferenced)
        if (*library != definer)
            binder->unreferenced.items[kept++] = *library;
    binder->unreferenced.count = kept;
}

static TreeLibrary *first_definer(Binder *binder, const TreeLibraries *among, const char *name,
                                  uint32_t hash, const TreeLibrary *skipped)
{
    ARRAY_EACH (library, among) {
        Exports *exports = &binder->files[(*library)->index].exports;
        size_t before = exports->work;
        bool defines = *library != skipped && exports_has(exports, name, hash);
        binder->work += exports->work - before;
        if (defines)
            return *library;
    }
    return NULL;
}

static void bind_symbol(void *context, RelocationKind kind, uint32_t index)
{
    Binder *binder = context;
    const File *file = &binder->files[binder->requester->index];
    GElf_Sym symbol;
    if (!index || index > INT_MAX || binder->work > MOST_WORK ||
        !gelf_getsym(file->exports.symbols, (int)index, &symbol) ||
        (binder->asked[index] && kind != RELOCATION_COPY))
        return;
    binder->asked[index] = true;
    /* Most relocations name a file's own symbols, which only an earlier file can take over. */
    TreeLibraries candidates = binder->unreferenced;
    if (kind != RELOCATION_COPY && image_symbol_is_exported(&symbol))
        candidates.count =
            binder->earlier_count < candidates.count ? binder->earlier_count : candidates.count;
    if (!candidates.count)
        return;
    const char *name = bytes_text(file->image.strings, symbol.st_name, EXPORTS_LONGEST_NAME);
    binder->work += name ? strlen(name) : EXPORTS_LONGEST_NAME;
    if (!name || GELF_ST_BIND(symbol.st_info) == STB_LOCAL ||
        (binder->requester->facts->binds_to_itself && symbol.st_shndx != SHN_UNDEF &&
         kind != RELOCATION_COPY))
        return;
    uint32_t hash = exports_hash(name);
    /* A copy relocation takes the definition after the program's own. */
    const TreeLibrary *skipped = kind == RELOCATION_COPY ? binder->requester : NULL;
    if (first_definer(binder, &candidates, name, hash, binder->requester))
        add_binding(binder, first_definer(binder, binder->libraries, name, hash, skipped));
}

/* A versioned symbol passes over definitions of other versions, so the file that its version names
 * counts as referred to, whatever comes first. */
static void bind_versions(Binder *binder, const Image *image)
{
    VersionNeeds needs = versions_needed(&binder->arena, image);
    ARRAY_EACH (need, &needs)
        ARRAY_EACH (needed, &binder->requester->needs)
            if (text_equal((*needed)->name, need->file) ||
                text_equal((*needed)->facts->soname, need->file))
                add_binding(binder, *needed);
}

static bool bind_file(Binder *binder, const TreeLibrary *requester)
{
    const File *file = &binder->files[requester->index];
    if (!requester->path)
        return true;
    size_t room = file->exports.symbols ? file->exports.symbols->d_size / sizeof(Elf32_Sym) : 0;
    binder->requester = requester;
    binder->earlier_count = 0;
    ARRAY_EACH (library, &binder->unreferenced)
        binder->earlier_count += (*library)->index < requester->index;
    binder->asked = arena_alloc(&binder->arena, room, sizeof(bool));
    bind_versions(binder, &file->image);
    if (requester->facts->filtees.count || requester->facts->optional_filtees.count)
        ARRAY_EACH (needed, &requester->needs)
            add_binding(binder, *needed);
    return relocations_walk(&file->image, bind_symbol, binder) && binder->work <= MOST_WORK;
}

/* A tree may have more files than the process has descriptors, so each file stays mapped and its
 * descriptor is closed. */
static bool open_file(Binder *binder, TreeLibrary *library)
{
    File *file = &binder->files[library->index];
    Error ignored;
    library->reachable = library->referenced =
        !library->parent || library->preloaded || library->found_by == FOUND_AS_INTERPRETER;
    *ARRAY_PUSH(&binder->arena, library->reachable ? &binder->reached : &binder->unreferenced) =
        library;
    if (!library->facts || !library->path)
        return library->facts != NULL;
    if (!image_open(library->path, &file->image, &ignored))
        return false;
    close(file->image.descriptor);
    file->image.descriptor = -1;
    exports_open(&binder->arena, &file->image, &file->exports);
    binder->work += file->exports.work;
    return (file->exports.symbols || !file->image.dynamic) && binder->work < MOST_WORK;
}

static bool find(Tree *tree, bool asks_unreachable)
{
    const TreeLibraries *libraries = &tree->libraries;
    Binder binder = {.libraries = libraries};
    binder.files = arena_alloc(&binder.arena, libraries->count, sizeof(File));
    bool whole = true;
    ARRAY_EACH (library, libraries)
        whole = whole && open_file(&binder, *library);
    for (size_t i = 0; whole && i < binder.reached.count; i++)
        whole = bind_file(&binder, binder.reached.items[i]);
    ARRAY_EACH (library, libraries)
        if (asks_unreachable && !(*library)->reachable)
            whole = whole && bind_file(&binder, *library);
    ARRAY_EACH (library, libraries) {
        if (binder.files[(*library)->index].image.elf)
            image_close(&binder.files[(*library)->index].image);
        if (!whole)
            (*library)->referenced = (*library)->reachable = true;
    }
    arena_free(&binder.arena);
    return whole;
}

bool references_find(Tree *tree)
{
    return find(tree, true);
}

bool references_find_reachable(Tree *tree)
{
    return find(tree, false);
}
