#include <sys/stat.h>

#include "base/text.h"
#include "bundle/bundle.h"
#include "load/scan.h"
#include "model/process/files.h"
#include "recording/discreet.h"

/* Which files go into the bundle. A pid's files stay together. With no selection every file goes
 * in, readable or not. */
static bool *choose_files(Arena *scratch, const Source *source, const Selection *selection)
{
    bool *chosen = arena_alloc(scratch, source->files.count, sizeof *chosen);
    if (!selection->job && !selection_narrows(selection))
        return memset(chosen, true, source->files.count * sizeof *chosen);
    Scan scan = scan_source(scratch, source);
    ARRAY_EACH (summary, &scan.summaries)
        if (selection_takes(selection, *summary))
            memset(chosen + (*summary)->node.first_file, true,
                   source_files_of_pid(source, (*summary)->node.first_file) * sizeof *chosen);
    return chosen;
}

static bool check_size(Arena *scratch, const Source *source, const bool *chosen, Error *error)
{
    int64_t bytes = 0, limit_bytes = BUNDLE_LIMIT_BYTES - BUNDLE_CATALOG_LIMIT_BYTES;
    for (size_t i = 0; !source->contents && i < source->files.count && bytes <= limit_bytes; i++) {
        struct stat status;
        if (chosen[i] && stat(source->files.items[i], &status) == 0 &&
            status.st_size <= TRACE_LIMIT_BYTES)
            bytes += status.st_size;
    }
    return bytes <= limit_bytes ||
           FAIL(
               error,
               "%s is over %s, the most that a bundle holds; take part of it, as with --rank 0-:64",
               source->path, text_bytes(scratch, limit_bytes));
}

/* A file that is named as a recording but is none stays out. A damaged recording goes in as it
 * is. */
static bool read_recording(Arena *arena, const Source *source, size_t file, Bytes *bytes,
                           Error *error)
{
    return source_read(arena, source, file, bytes, error) &&
           (memcmp(bytes->data, FORMAT_MAGIC,
                   bytes->size < FORMAT_MAGIC_BYTES ? bytes->size : FORMAT_MAGIC_BYTES) == 0 ||
            FAIL(error, "%s is not a firstcall recording", source->files.items[file]));
}

static void read_chosen(Arena *arena, const Source *source, const bool *chosen, Source *gathered)
{
    Bytes *contents = arena_alloc(arena, source->files.count, sizeof *contents);
    for (size_t i = 0; i < source->files.count; i++) {
        Error problem;
        if (!chosen[i])
            continue;
        if (read_recording(arena, source, i, &contents[gathered->files.count], &problem))
            *ARRAY_PUSH(arena, &gathered->files) = source->files.items[i];
        else
            *ARRAY_PUSH(arena, &gathered->notes) = arena_strdup(arena, problem.message);
    }
    gathered->contents = contents;
}

static bool holds_values(const Source *gathered)
{
    bool has_values = false;
    for (size_t i = 0; i < gathered->files.count && !has_values; i++) {
        Arena scratch = {0};
        discreet_copy(&scratch, gathered->contents[i], NULL, &has_values);
        arena_free(&scratch);
    }
    return has_values;
}

static void attach(void *unused, Arena *scratch, Process *process)
{
    (void)unused;
    files_attach(scratch, process);
}

bool bundle_gather(Arena *arena, const Source *source, const Selection *selection, Source *gathered,
                   Error *error)
{
    Arena scratch = {0};
    *gathered = (Source){source->path, .catalog = source->catalog, .redacted = source->redacted,
                         .partial = source->partial || selection_narrows(selection)};
    const bool *chosen = choose_files(&scratch, source, selection);
    bool fits = check_size(&scratch, source, chosen, error);
    if (fits)
        read_chosen(arena, source, chosen, gathered);
    gathered->has_values = fits && !source_is_discreet() && holds_values(gathered);
    arena_free(&scratch);
    if (!fits || scan_each_process(gathered, attach, NULL))
        return fits;
    return gathered->notes.count
               ? FAIL(error, "%s", gathered->notes.items[0])
               : FAIL(error, "%s holds no process%s", source->path,
                      gathered->files.count ? " that can be read" : " of that job, rank or host");
}
