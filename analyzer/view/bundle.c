#include "view/bundle.h"

#include "base/keyed.h"
#include "base/text.h"

/* A list of at most `most` distinct texts, and a count of the others. */
static const char *list_of(Arena *arena, const Strings *texts, size_t most)
{
    Map places = {0};
    Strings distinct = {0};
    ARRAY_EACH (text, texts)
        if (keyed_index(arena, &places, *text) == distinct.count)
            *ARRAY_PUSH(arena, &distinct) = *text;
    if (distinct.count > most) {
        distinct.items[most] =
            arena_printf(arena, "and %s more", text_count(arena, (int64_t)(distinct.count - most)));
        distinct.count = most + 1;
    }
    return text_join(arena, &distinct, ", ");
}

static void view_contents(Document *document, const Scan *scan, size_t rows)
{
    static const Column columns[] = {{"", COLUMN_TEXT}, {"", COLUMN_TEXT}};
    Arena *arena = document->arena;
    Strings programs = {0}, hosts = {0};
    ARRAY_EACH (summary, &scan->summaries) {
        *ARRAY_PUSH(arena, &programs) = (*summary)->node.exe;
        *ARRAY_PUSH(arena, &hosts) = (*summary)->node.host;
    }
    int64_t facts = 0, symbols = 0;
    ARRAY_EACH (file, &scan->source->catalog->files) {
        facts += (*file)->facts != NULL;
        ARRAY_EACH (address, &(*file)->addresses)
            symbols += (*address)->function || (*address)->file;
    }
    Table *table = document_table(document, columns, COUNT_OF(columns));
    DOCUMENT_ROW(document, table, "programs", list_of(arena, &programs, rows));
    DOCUMENT_ROW(document, table, "hosts", list_of(arena, &hosts, rows));
    DOCUMENT_ROW(document, table, "ELF facts",
                 arena_printf(arena, "%s (those that cost 1 ms or more)",
                              text_counted(arena, facts, "file", "files")));
    DOCUMENT_ROW(document, table, "symbols",
                 text_counted(arena, symbols, "call site", "call sites"));
}

static void view_files(Document *document, const Source *source, size_t rows)
{
    static const Column columns[] = {{"size", COLUMN_NUMBER}, {"file", COLUMN_TEXT}};
    Arena *arena = document->arena;
    Table *table = document_table(document, columns, COUNT_OF(columns));
    for (size_t i = 0; i < source->files.count && i < rows; i++)
        DOCUMENT_ROW(document, table, text_bytes(arena, (int64_t)source->contents[i].size),
                     source_name_of(source, i));
    if (source->files.count > rows)
        document_add(document, BLOCK_NOTE, "and %s more, which --list shows",
                     text_count(arena, (int64_t)(source->files.count - rows)));
}

void view_bundle(Document *document, const char *name, const Scan *scan, size_t rows)
{
    Arena *arena = document->arena;
    const Source *source = scan->source;
    document_add(document, BLOCK_LEAD, "%s holds %s%s.", name,
                 text_counted(arena, (int64_t)scan->summaries.count, "recorded process",
                              "recorded processes"),
                 source->partial ? ", of some ranks only" : "");
    view_contents(document, scan, rows);
    view_files(document, source, rows);
    document_add(document, BLOCK_PARAGRAPH,
                 "It has paths, function names and the loader's, CUDA's and the launcher's "
                 "variables, and none of the program's code or data. %s %s",
                 source->has_values ? "It has the values of arguments."
                                    : "The values of arguments are left out.",
                 source->redacted ? "User names, host names and home directories are replaced."
                                  : "It has user names, host names and home directories, which "
                                    "--redact replaces.");
}
