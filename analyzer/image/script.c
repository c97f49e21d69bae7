#include "image/script.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "elf/facts.h"
#include "image/tool.h"

#define SETTINGS_PLACE "    # SETTINGS\n"

enum {
    MEBIBYTE = 1 << 20,
    AHEAD_PIECES = 4, /* which are read side by side */
    CHECK_BATCHES = 48,
    /* With so many shared directories in LD_LIBRARY_PATH, bash's own search there is a load. */
    LONG_LIBRARY_PATH = 4,
    LONGEST_FIRST_LINE = 127
};

static bool write_program(Arena *arena, const char *path, const char *text, Error *error)
{
    NewFile file;
    if (!file_begin(arena, path, &file, error))
        return false;
    fputs(text, file.stream);
    struct stat status;
    /* The script is executable for whoever may read it. */
    if (fstat(fileno(file.stream), &status) == 0 &&
        fchmod(fileno(file.stream), (status.st_mode & 0777) | (status.st_mode & 0444) >> 2) == 0)
        return file_commit(&file, error);
    error_set(error, "cannot make %s executable: %s", path, strerror(errno));
    file_abandon(&file);
    return false;
}

/* "#!" takes one argument, and an interpreter may be a script. So the kernel turns the two first
 * lines into `ld.so --library-path DIRECTORY/ld.so /bin/bash DIRECTORY/run`: a bash that does not
 * search LD_LIBRARY_PATH, and still passes it on. */
static const char *first_line(Arena *arena, const char *directory, SoftwareImage *image)
{
    const char *helper = path_join(arena, directory, "ld.so");
    const char *line = arena_printf(arena, "#!%s /bin/bash", helper);
    ElfFacts bash;
    Error ignored;
    image->is_pinned =
        image->trees.shared_library_path_count >= LONG_LIBRARY_PATH &&
        strlen(line) <= LONGEST_FIRST_LINE && !strpbrk(helper, " \t\n:;$") &&
        facts_read_headers(arena, "/bin/bash", &bash, &ignored) && bash.interpreter &&
        write_program(arena, helper,
                      arena_printf(arena,
                                   "#!%s --library-path\n# The interpreter of ./run: it keeps bash "
                                   "from searching LD_LIBRARY_PATH on the file server.\n",
                                   bash.interpreter),
                      &ignored);
    return image->is_pinned ? line : "#!/bin/bash";
}

static const char *shell_array(Arena *arena, const Strings *words)
{
    Strings lines = {0};
    ARRAY_EACH (word, words)
        *ARRAY_PUSH(arena, &lines) =
            arena_printf(arena, "\n        %s", text_shell_word(arena, *word));
    return arena_printf(arena, "(%s)", text_join(arena, &lines, ""));
}

/* Pairs of a start and a length. The tables are needed first. */
static const char *ahead_ranges(Arena *arena, const ImageLayout *layout)
{
    int64_t tables_at = layout->tables_at;
    Strings ranges = {0};
    *ARRAY_PUSH(arena, &ranges) = arena_printf(arena, "%" PRId64 " %" PRId64, tables_at / MEBIBYTE,
                                               (layout->bytes - tables_at) / MEBIBYTE + 2);
    int64_t end = (layout->first_bytes + MEBIBYTE - 1) / MEBIBYTE;
    int64_t piece = end / AHEAD_PIECES + 1;
    for (int64_t at = 0; at < end; at += piece)
        *ARRAY_PUSH(arena, &ranges) =
            arena_printf(arena, "%" PRId64 " %" PRId64, at, smaller(piece, end - at));
    return text_join(arena, &ranges, " ");
}

bool script_write(Arena *arena, const char *directory, const char *path, SoftwareImage *image,
                  const char *fingerprint, Error *error)
{
    const Contents *contents = &image->contents;
    const char *body = strchr((const char *)script_template, '\n');
    const char *place = strstr(body, SETTINGS_PLACE);
    const char *squashfuse = tool_find(arena, "squashfuse_ll");
    const char *text = arena_printf(
        arena,
        "%s%.*s"
        "    local trees=%s\n"
        "    local gaps=%s\n"
        "    local recorded=%s batch=%zu unpacked_mb=%" PRId64 " tools=%s\n"
        "    local ahead_mb=(%s)\n"
        "%s",
        first_line(arena, directory, image), (int)(place - body), body,
        shell_array(arena, &contents->trees), shell_array(arena, &contents->gaps),
        text_shell_word(arena, fingerprint), contents->folders.count / CHECK_BATCHES + 1,
        contents->bytes / MEBIBYTE + 1,
        text_shell_word(arena, squashfuse ? path_parent(arena, squashfuse) : "/usr/bin"),
        ahead_ranges(arena, &image->layout), place + strlen(SETTINGS_PLACE));
    return write_program(arena, path, text, error);
}
