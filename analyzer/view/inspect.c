#include "view/inspect.h"

#include "base/text.h"
#include "base/values.h"
#include "view/findings.h"
#include "view/notes.h"

enum {
    MOST_NAMES_IN_LEAD = 3
};

static const char *list_briefly(Arena *arena, Strings names)
{
    if (names.count <= MOST_NAMES_IN_LEAD)
        return text_join(arena, &names, ", ");
    size_t others = names.count - MOST_NAMES_IN_LEAD;
    names.count = MOST_NAMES_IN_LEAD;
    return arena_printf(arena, "%s and %zu more", text_join(arena, &names, ", "), others);
}

static const char *warn_if_unjudged(const Inspection *inspection)
{
    ARRAY_EACH (library, &inspection->tree.libraries)
        if (inspection_device_code(*library) && !inspection->gpus.count)
            return " Its device code was not judged, as no GPU was found here: name one, as in "
                   "--arch sm_90.";
    return "";
}

static void add_lead(Document *document, const Inspection *inspection, const Findings *findings)
{
    Arena *arena = document->arena;
    const Tree *tree = &inspection->tree;
    const TreeLibrary *root = tree->libraries.items[0];
    int64_t count = 0, bytes = 0;
    Strings absent = {0};
    ARRAY_EACH (library, &tree->libraries) {
        if (*library == root)
            continue;
        if (!(*library)->facts) {
            *ARRAY_PUSH(arena, &absent) = (*library)->name;
        } else {
            count++;
            bytes += (*library)->facts->file_bytes;
        }
    }
    const char *name = inspection_name(root), *state;
    if (absent.count)
        state =
            arena_printf(arena, "%s would not %s here: ld.so cannot load %s.", name,
                         root->facts->is_program ? "start" : "load", list_briefly(arena, absent));
    else if (inspection_cannot_load(inspection))
        state = arena_printf(arena, "%s would not %s here: a symbol or a version is missing.", name,
                             root->facts->is_program ? "start" : "load");
    else if (root->facts->fully_static)
        state = arena_printf(arena, "%s is fully static, and loads no libraries.", name);
    else if (!count)
        state = arena_printf(arena, "%s needs no other library.", name);
    else
        state = arena_printf(arena, "%s loads %s (%s).", name,
                             text_counted(arena, count, "library", "libraries"),
                             text_bytes(arena, bytes));
    const char *verdict = absent.count ? "" : " Its files show nothing to fix.";
    if (findings->count)
        verdict = arena_printf(
            arena, " Its files show %s.",
            text_counted(arena, (int64_t)findings->count, "thing to fix", "things to fix"));
    document_add(document, BLOCK_LEAD, "%s%s%s", state, verdict, warn_if_unjudged(inspection));
}

static void add_caveats(Document *document, const Tree *tree)
{
    const ElfFacts *root = tree->libraries.items[0]->facts;
    const Loader *loader = &tree->loader;
    Arena *arena = document->arena;
    Strings notes = {0};
    if (!root->fully_static && !loader->is_glibc)
        *ARRAY_PUSH(arena, &notes) = arena_printf(
            arena,
            "This file is for %s, and its loader%s%s is not here or is not glibc's. The search "
            "follows glibc's usual rules, and may differ where the file runs.",
            root->machine_name, loader->path ? " " : "", loader->path ? loader->path : "");
    if (loader->cache_problem)
        *ARRAY_PUSH(arena, &notes) =
            arena_printf(arena, "%s was not used: %s.", loader->cache_path, loader->cache_problem);
    if (root->secure)
        *ARRAY_PUSH(arena, &notes) = "This program runs with raised privileges, so ld.so ignores "
                                     "LD_LIBRARY_PATH and LD_PRELOAD.";
    ARRAY_EACH (library, &tree->libraries) {
        const DeviceCode *code = inspection_device_code(*library);
        if ((*library)->cache_note)
            *ARRAY_PUSH(arena, &notes) = arena_printf(arena, "%s.", (*library)->cache_note);
        if (code && code->problem)
            *ARRAY_PUSH(arena, &notes) =
                arena_printf(arena, "The device code of %s was read only in part: %s.",
                             inspection_name(*library), code->problem);
    }
    view_caveats(document, NULL, &notes);
    set_value(document->json, "notes", value_texts(&notes));
}

static void add_servers(Document *document, const ServerLoads *servers)
{
    static const Column columns[] = {{"paths", COLUMN_NUMBER},
                                     {"failed", COLUMN_NUMBER},
                                     {"files", COLUMN_NUMBER},
                                     {"their size", COLUMN_NUMBER},
                                     {"file system", COLUMN_TEXT}};
    Arena *arena = document->arena;
    json_t *list = set_array(document->json, "file_systems");
    if (!servers->count)
        return;
    document_add(document, BLOCK_HEADING, "What each node asks of a file server, for these files");
    Table *table = document_table(document, columns, COUNT_OF(columns));
    ARRAY_EACH (server, servers) {
        const Lookups *lookups = &server->lookups;
        DOCUMENT_ROW(document, table, text_count(arena, lookups->paths),
                     text_count(arena, lookups->failed), text_count(arena, server->file_count),
                     text_bytes(arena, server->file_bytes),
                     arena_printf(arena, "%s (%s)", lookups->mount, server->type));
        json_t *object = append_object(list);
        set_text(object, "mount", lookups->mount);
        set_text(object, "type", server->type);
        set_figure(object, "paths", lookups->paths);
        set_figure(object, "failed_lookups", lookups->failed);
        set_figure(object, "files", server->file_count);
        set_figure(object, "file_bytes", server->file_bytes);
    }
}

Document view_inspect(Arena *arena, const Inspection *inspection, const Findings *findings,
                      bool lists_probes)
{
    Document document = {.arena = arena, .command = "inspect", .json = value_root("inspect")};
    const Tree *tree = &inspection->tree;
    add_lead(&document, inspection, findings);
    add_caveats(&document, tree);
    json_t *libraries = set_array(document.json, "libraries");
    ARRAY_EACH (library, &tree->libraries)
        if ((*library)->facts)
            set_text(append_object(libraries), "path", (*library)->path);
    view_findings(&document, findings, NULL);
    document.in_full = lists_probes;
    view_inspect_device_code(&document, inspection, libraries);
    view_inspect_tree(&document, tree, libraries);
    view_inspect_search(&document, tree, lists_probes);
    add_servers(&document, &inspection->servers);
    view_inspect_facts(&document, inspection, libraries);
    document.priority = findings->count ? PRIORITY_DETAIL : PRIORITY_CONTEXT;
    document_add(&document, BLOCK_NOTE,
                 "Nothing was run or timed. 'firstcall run' measures constructors, dlopen and the "
                 "driver too.");
    return document;
}
