#include "image/image.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "image/script.h"
#include "image/tool.h"

#define SCRIPT_MARK "Written by `firstcall image`"

enum {
    /* For a module or a library: the file, its bytecode or a link to it, and their opening. */
    LOOKUPS_PER_FILE = 3,
    /* Fewer take about as long as mounting the image does, at half a millisecond each. */
    WORTHWHILE_LOOKUPS = 300,
    CHECKS_PER_LOOKUP = 8, /* the check asks for many at once */
    LARGEST_SCRIPT_BYTES = 16 << 20
};

typedef struct {
    Arena *arena;
    SoftwareImage *image;
    const char *directory; /* absolute */
    Strings temporaries;
    Error *error;
} Maker;

static const char *temporary(Maker *maker, const char *name)
{
    return *ARRAY_PUSH(maker->arena, &maker->temporaries) =
               arena_printf(maker->arena, "%s/%s.%d.part", maker->directory, name, getpid());
}

static bool resolve_folders(Arena *arena, const Strings *typed, Strings *folders, Error *error)
{
    ARRAY_EACH (path, typed) {
        char real[PATH_MAX];
        struct stat status;
        if (!realpath(*path, real) || stat(real, &status) != 0)
            return FAIL(error, "cannot find '%s': %s", *path, strerror(errno));
        if (!S_ISDIR(status.st_mode) || text_equal(real, "/"))
            return FAIL(error, "'%s' is not a folder that an image can cover", *path);
        *ARRAY_PUSH(arena, folders) = arena_strdup(arena, real);
    }
    return true;
}

/* The names that are written are common ones, so the directory must be empty or an image's. */
static bool check_directory(Arena *arena, const char *directory, Error *error)
{
    Bytes script;
    Error ignored;
    if (file_read(arena, path_join(arena, directory, "run"), LARGEST_SCRIPT_BYTES, &script,
                  &ignored) &&
        strstr((const char *)script.data, SCRIPT_MARK))
        return true;
    static const char *const names[] = {"run", "ld.so", "folders", "image.sqsh"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (faccessat(AT_FDCWD, path_join(arena, directory, names[i]), F_OK, AT_SYMLINK_NOFOLLOW) ==
            0)
            return FAIL(error,
                        "%s/%s exists, and is not part of an image; choose another directory",
                        directory, names[i]);
    return true;
}

static bool write_folders(const Maker *maker, const char *path)
{
    NewFile file;
    if (!file_begin(maker->arena, path, &file, maker->error))
        return false;
    ARRAY_EACH (folder, &maker->image->contents.folders)
        fprintf(file.stream, "%s%c", *folder, '\0');
    return file_commit(&file, maker->error);
}

static bool is_unchanged(const Maker *maker, const Used *used)
{
    Contents again;
    return contents_find(maker->arena, used, &maker->image->trees, &again, maker->error) &&
           (again.checksum == maker->image->contents.checksum ||
            FAIL(maker->error, "the software changed while its image was being made; try again"));
}

static bool put_in_place(const Maker *maker, const char *path, const char *name)
{
    const char *place = path_join(maker->arena, maker->directory, name);
    return rename(path, place) == 0 ||
           FAIL(maker->error, "cannot write %s: %s", place, strerror(errno));
}

static bool build(Maker *maker, const Used *used)
{
    Arena *arena = maker->arena;
    SoftwareImage *image = maker->image;
    const Contents *contents = &image->contents;
    const char *order = temporary(maker, "order"), *packed = temporary(maker, "image"),
               *folders = temporary(maker, "folders"), *script = temporary(maker, "run");
    if (!write_folders(maker, folders) ||
        !squash_make(arena, contents, order, packed, &image->layout, maker->error))
        return false;
    const char *fingerprint = "";
    const char *const words[] = {"bash", script, "--fingerprint", folders, NULL};
    return script_write(arena, maker->directory, script, image, fingerprint, maker->error) &&
           (fingerprint = tool_run(arena, words, maker->error)) && is_unchanged(maker, used) &&
           script_write(arena, maker->directory, script, image, fingerprint, maker->error) &&
           put_in_place(maker, packed, "image.sqsh") && put_in_place(maker, folders, "folders") &&
           put_in_place(maker, script, "run");
}

static void survey_machine(Arena *arena, SoftwareImage *image)
{
    Error ignored;
    image->has_squashfuse = tool_find(arena, "squashfuse_ll") || tool_find(arena, "squashfuse");
    image->has_fuse = access("/dev/fuse", W_OK) == 0;
    image->has_apptainer = tool_find(arena, "apptainer");
    image->has_namespaces =
        tool_run(arena, (const char *const[]){"unshare", "-rm", "true", NULL}, &ignored);
}

bool image_make(Arena *arena, const Source *source, const ImageRequest *request,
                SoftwareImage *image, Error *error)
{
    *image = (SoftwareImage){.script = path_join(arena, request->directory, "run")};
    Used used;
    Strings with = {0}, without = {0};
    char directory[PATH_MAX];
    if (!resolve_folders(arena, &request->with, &with, error) ||
        !resolve_folders(arena, &request->without, &without, error) ||
        !check_directory(arena, request->directory, error) ||
        !used_read(arena, source, &used, error))
        return false;
    image->trees = trees_choose(arena, &used, &with, &without);
    if (!contents_find(arena, &used, &image->trees, &image->contents, error))
        return false;
    if (!image->contents.trees.count)
        return true;
    if (!squash_check(arena, error) || !file_make_directories(arena, request->directory, error))
        return false;
    if (!realpath(request->directory, directory))
        return FAIL(error, "cannot find %s: %s", request->directory, strerror(errno));
    ARRAY_EACH (tree, &image->contents.trees) {
        if (!path_is_within(directory, *tree))
            continue;
        rmdir(directory);
        return FAIL(error, "%s lies within %s, which the image covers; choose another directory",
                    request->directory, *tree);
    }
    image->start_paths = image->contents.loaded_count * LOOKUPS_PER_FILE + used.failed_probes;
    Maker maker = {arena, image, directory, .error = error};
    bool made = build(&maker, &used);
    ARRAY_EACH (path, &maker.temporaries)
        unlink(*path);
    survey_machine(arena, image);
    return made;
}

bool image_is_worth_it(const SoftwareImage *image)
{
    return image->start_paths >=
           WORTHWHILE_LOOKUPS + image->contents.checked_count / CHECKS_PER_LOOKUP;
}
