#include "image/squash.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>

#include "base/text.h"
#include "image/tool.h"

enum {
    /* Two offsets in the superblock, counted in its 64-bit words. */
    WORD_END = 5,
    WORD_TABLES = 8,
    MOST_TRIES = 10,
    MOST_ARGUMENT_BYTES = 1 << 20
};

bool squash_check(Arena *arena, Error *error)
{
    static const char prefix[] = "mksquashfs version ";
    const char *version =
        tool_run(arena, (const char *const[]){"mksquashfs", "-version", NULL}, error);
    if (version && text_starts_with(version, prefix) &&
        strverscmp(version + strlen(prefix), "4.5") >= 0)
        return true;
    return FAIL(error,
                "%s. Ask the site for squashfs-tools 4.5 or later, or install that package from "
                "conda-forge",
                version ? arena_printf(arena, "%s is too old", version) : "mksquashfs is not here");
}

/* For mksquashfs's patterns, definitions and sort file alike. */
static const char *escaped(Arena *arena, const char *path)
{
    char *text = arena_alloc(arena, 2 * strlen(path) + 1, 1), *end = text;
    for (; *path; *end++ = *path++)
        if (isascii(*path) && !isalnum(*path) && !strchr("/._-", *path))
            *end++ = '\\';
    return text;
}

static bool write_order(Arena *arena, const Strings *first, const char *path, Error *error)
{
    NewFile file;
    if (!file_begin(arena, path, &file, error))
        return false;
    ARRAY_EACH (each, first)
        if (!strchr(*each, '\n'))
            fprintf(file.stream, "%s 1\n", escaped(arena, *each));
    return file_commit(&file, error);
}

/* With lz4, squashfuse is not held up by decompressing. */
static Strings command_for(Arena *arena, const Strings *sources, const char *path)
{
    static const char *const options[] = {"-noappend",  "-comp",  "lz4",          "-all-root",
                                          "-no-xattrs", "-quiet", "-no-progress", "-exit-on-error",
                                          "-mem",       "256M"};
    Strings words = {0};
    *ARRAY_PUSH(arena, &words) = "mksquashfs";
    size_t bytes = 0;
    ARRAY_EACH (source, sources)
        if ((bytes += strlen(*source) + sizeof *source) < MOST_ARGUMENT_BYTES)
            *ARRAY_PUSH(arena, &words) = *source;
    *ARRAY_PUSH(arena, &words) = path;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        *ARRAY_PUSH(arena, &words) = options[i];
    return words;
}

static bool run(Arena *arena, Strings *words, const char *path, ImageLayout *layout, Error *error)
{
    *ARRAY_PUSH(arena, words) = NULL;
    /* mksquashfs gives up at once if a folder above two trees changes while it reads their names.
     */
    for (int tries = 1; !tool_run(arena, words->items, error); tries++)
        if (tries == MOST_TRIES || !strstr(error->message, "sources with same pathname"))
            return false;
    uint64_t superblock[WORD_TABLES + 1];
    FILE *file = fopen(path, "re");
    bool whole = file && fread(superblock, sizeof superblock, 1, file) == 1;
    if (file)
        fclose(file);
    if (!whole)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    layout->bytes = (int64_t)le64toh(superblock[WORD_END]);
    layout->tables_at = (int64_t)le64toh(superblock[WORD_TABLES]);
    return true;
}

bool squash_make(Arena *arena, const Contents *contents, const char *scratch_path, const char *path,
                 ImageLayout *layout, Error *error)
{
    /* The first files take as much room in the image as they do in one of their own. */
    Strings words = command_for(arena, &contents->first, path);
    *layout = (ImageLayout){0};
    if (contents->first.count && !run(arena, &words, path, layout, error))
        return false;
    layout->first_bytes = layout->tables_at;
    words = command_for(arena, &contents->trees, path);
    *ARRAY_PUSH(arena, &words) = "-no-strip";
    *ARRAY_PUSH(arena, &words) = "-sort";
    *ARRAY_PUSH(arena, &words) = scratch_path;
    ARRAY_EACH (gap, &contents->gaps) {
        *ARRAY_PUSH(arena, &words) = "-p";
        *ARRAY_PUSH(arena, &words) = arena_printf(arena, "%s d 755 0 0", escaped(arena, *gap + 1));
    }
    *ARRAY_PUSH(arena, &words) = "-wildcards";
    if (contents->gaps.count || contents->omitted.count)
        *ARRAY_PUSH(arena, &words) = "-e";
    ARRAY_EACH (gap, &contents->gaps)
        *ARRAY_PUSH(arena, &words) = escaped(arena, *gap + 1);
    ARRAY_EACH (omitted, &contents->omitted)
        *ARRAY_PUSH(arena, &words) = escaped(arena, *omitted + 1);
    return write_order(arena, &contents->first, scratch_path, error) &&
           run(arena, &words, path, layout, error);
}
