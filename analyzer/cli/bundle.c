#include "bundle/bundle.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/output.h"
#include "cli/report.h"
#include "render/render.h"
#include "view/bundle.h"

static void list(Arena *arena, const char *name, const Source *source, size_t rows, FILE *out)
{
    Document document = {arena, .command = "bundle"};
    Scan scan = scan_source(arena, source);
    view_bundle(&document, name, &scan, rows);
    render_text(&document, out);
}

/* NULL for standard output. A terminal is no place for an archive, so it gets a file instead. */
static const char *destination(Arena *arena, const Arguments *arguments)
{
    const char *path = arguments_get(arguments, "output");
    if (path || !isatty(STDOUT_FILENO))
        return text_equal(path, "-") ? NULL : path;
    path = "firstcall-bundle.tar.gz";
    for (int number = 2; access(path, F_OK) == 0; number++)
        path = arena_printf(arena, "firstcall-bundle-%d.tar.gz", number);
    return path;
}

static bool check_suffix(const char *path, Error *error)
{
    static const char *const others[] = {".zip", ".xz", ".zst", ".bz2", ".7z"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_ends_with(path, others[i]))
            return FAIL(error, "a bundle is a .tar.gz file, so %s would mislead", path);
    return true;
}

static bool write_to(Arena *arena, const char *path, const Source *gathered, Error *error)
{
    NewFile file;
    if (!path) {
        output_make_stdout_private();
        return bundle_write(gathered, stdout, error);
    }
    if (!output_begin_private(arena, path, &file, error))
        return false;
    if (bundle_write(gathered, file.stream, error))
        return file_commit(&file, error);
    file_abandon(&file);
    return false;
}

static bool make_bundle(Arena *arena, const Arguments *arguments, Error *error)
{
    bool only_list = arguments_get(arguments, "list");
    const char *path = only_list ? NULL : destination(arena, arguments);
    Selection selection;
    Source source, gathered;
    if ((path &&
         (!check_suffix(path, error) || !output_check_path(arena, arguments, path, error))) ||
        !report_read_selection(arena, arguments, &selection, error) ||
        !source_open(arena, arguments->operands.items[0], &source, error))
        return false;
    /* Packing a damaged bundle again would give it a valid checksum, and hide the damage. */
    if (source.damage && !only_list)
        return FAIL(error, "%s; make it again from the recording", source.damage);
    if (source.damage)
        notice("%s", source.damage);
    /* A bundle that exists is listed as it is. */
    if (!arguments_get(arguments, "keep-arguments") && !(only_list && source.catalog->from_bundle))
        source_be_discreet(NULL);
    if (!bundle_gather(arena, &source, &selection, &gathered, error))
        return false;
    ARRAY_EACH (note, &gathered.notes)
        notice("left out: %s", *note);
    if (arguments_get(arguments, "redact"))
        bundle_redact(arena, &gathered);
    if (only_list)
        list(arena, source.contents ? source.path : "The bundle", &gathered, SIZE_MAX, stdout);
    else if (write_to(arena, path, &gathered, error))
        list(arena, path ? path : "The bundle", &gathered, REPORT_ROWS, path ? stdout : stderr);
    else
        return false;
    return true;
}

static int run_bundle(Arena *arena, const Arguments *arguments, Error *error)
{
    if (arguments->operands.count != 1) {
        error_set(error,
                  "bundle takes one recording, and was given %zu; name the file to write with -o",
                  arguments->operands.count);
        return EXIT_TROUBLE;
    }
    if (arguments_get(arguments, "redact") && arguments_get(arguments, "keep-arguments")) {
        error_set(error, "--redact hides the values of arguments, so leave out --keep-arguments");
        return EXIT_TROUBLE;
    }
    return make_bundle(arena, arguments, error) ? EXIT_SUCCESS : EXIT_TROUBLE;
}

static const Option options[] = {
    {"output", 'o', "FILE", "write to FILE instead of standard output"},
    {"redact", 0, NULL, "replace user names, host names and home directories too"},
    {"keep-arguments", 0, NULL, "keep the values of the command's arguments"},
    {"list", 'l', NULL, "write nothing, and list all that the bundle holds or would hold"},
    OPTIONS_SELECTION,
    {0},
};

const Command command_bundle = {
    .name = "bundle",
    .summary = "pack a recording into one file to attach to a ticket",
    .usage = "[OPTION]... DIR\n"
             "--list BUNDLE",
    .description =
        "Packs a recording, with the facts and symbols of its ELF files, into one .tar.gz file, "
        "and\n"
        "lists what it holds. Make it where the program's files are; 'firstcall report' and\n"
        "'firstcall compare' then open it anywhere. At a terminal, the file is by default\n"
        "firstcall-bundle.tar.gz. A bundle holds at most 1 GB, unpacked.",
    .options = options,
    .run = run_bundle,
};
