#include "elf/search.h"

#include <ctype.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum {
    MOST_FAILED_PROBES = 250000,
    MOST_DIRECTORIES = 100000,
    /* A step is a directory passed over, or a byte of a path that is kept. */
    MOST_STEPS = 64 << 20
};

typedef enum {
    PRESENCE_UNKNOWN,
    PRESENCE_EXISTS,
    PRESENCE_ABSENT
} Presence;

static bool over_limit(const Search *search)
{
    return search->tree->failed_probes > MOST_FAILED_PROBES ||
           search->tree->directories.count > MOST_DIRECTORIES || search->step_count > MOST_STEPS;
}

bool search_within_limits(const Search *search, Error *error)
{
    return !over_limit(search) ||
           FAIL(error,
                "the search paths of %s go over the limit of %s failed probes, %s directories or "
                "64 MB of paths",
                search->root->path, text_count(search->arena, MOST_FAILED_PROBES),
                text_count(search->arena, MOST_DIRECTORIES));
}

bool search_is_in_default_directory(const Search *search, const char *path)
{
    ARRAY_EACH (directory, &search->tree->loader.default_directories) {
        size_t length = strlen(*directory);
        if (strncmp(path, *directory, length) == 0 && (path[length] == '/' || !path[length]))
            return true;
    }
    return false;
}

/* The length of $NAME or ${NAME} at the start of the text, or 0. */
static size_t token_length(const char *text, const char *name)
{
    size_t length = strlen(name), braces = text[0] == '$' && text[1] == '{';
    if (text[0] != '$' || strncmp(text + 1 + braces, name, length) != 0)
        return 0;
    char next = text[1 + braces + length];
    if (braces)
        return next == '}' ? length + 3 : 0;
    return isalnum((unsigned char)next) || next == '_' ? 0 : length + 1;
}

const char *search_expand(Search *search, const char *text, const char *origin)
{
    const Loader *loader = &search->tree->loader;
    const char *const tokens[][2] = {
        {"ORIGIN", origin}, {"LIB", loader->lib}, {"PLATFORM", loader->platform}};
    char expanded[PATH_MAX];
    size_t length = 0;
    while (*text) {
        const char *piece = text;
        size_t taken = 0;
        for (size_t i = 0; i < COUNT_OF(tokens) && !taken; i++)
            if ((taken = token_length(text, tokens[i][0])))
                piece = tokens[i][1];
        size_t piece_length = piece && taken ? strlen(piece) : 1;
        if (!piece || length + piece_length >= sizeof expanded)
            return NULL;
        memcpy(expanded + length, piece, piece_length);
        length += piece_length;
        text += taken ? taken : 1;
    }
    search->step_count += (int64_t)length;
    expanded[length] = '\0';
    return arena_strdup(search->arena, expanded);
}

/* A setuid program's own $ORIGIN counts only where it leads to a default directory. */
static bool is_trusted(const Search *search, const SearchDirectory *directory)
{
    char real[PATH_MAX];
    if (!search->root->secure || !strstr(directory->written, "ORIGIN") || !directory->owner ||
        directory->owner->parent)
        return true;
    return realpath(directory->path, real) && search_is_in_default_directory(search, real);
}

SearchDirectories search_split(Search *search, const char *text, FoundBy source,
                               const TreeLibrary *owner, const char *origin)
{
    Arena *arena = search->arena;
    SearchDirectories directories = {0};
    Map seen = {0};
    char *rest = text && *text ? arena_strdup(arena, text) : NULL;
    while (rest && !over_limit(search)) {
        const char *written = strsep(&rest, source == FOUND_IN_LIBRARY_PATH ? ":;" : ":");
        const char *path = search_expand(search, written, origin);
        if (!path)
            continue;
        size_t length = strlen(path);
        while (length > 1 && path[length - 1] == '/')
            length--;
        SearchDirectory directory = {.path = arena_strndup(arena, path, length),
                                     .written = written,
                                     .source = source,
                                     .owner = owner};
        void **place = map_at(arena, &seen, directory.path);
        if (*place || !is_trusted(search, &directory))
            continue;
        *place = memcpy(ARENA_NEW(arena, SearchDirectory), &directory, sizeof directory);
        *ARRAY_PUSH(arena, &directories) = *place;
        *ARRAY_PUSH(arena, &search->tree->directories) = *place;
    }
    return directories;
}

/* ld.so passes over the files of other CPUs. It stops at any other file, sound or not. */
static bool is_for_another_cpu(const ElfFacts *root, int descriptor)
{
    uint8_t header[sizeof(Elf64_Ehdr)];
    if (read(descriptor, header, sizeof header) != sizeof header ||
        memcmp(header, ELFMAG, SELFMAG) != 0)
        return false;
    const uint8_t *machine = header + offsetof(Elf64_Ehdr, e_machine);
    return header[EI_CLASS] != (root->bits == 64 ? ELFCLASS64 : ELFCLASS32) ||
           (machine[!root->big_endian] << CHAR_BIT | machine[root->big_endian]) != root->machine;
}

/* 0 if ld.so would stop at the file, and otherwise the reason, as an errno. */
static int probe(Search *search, const char *path, FoundBy source, TreeLibrary *library)
{
    struct stat status;
    int reason = stat(path, &status) == 0 ? 0 : errno;
    if (!reason && S_ISREG(status.st_mode)) { /* opening a device could have effects */
        int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (descriptor < 0) {
            reason = errno;
        } else {
            reason = is_for_another_cpu(search->root, descriptor) ? ENOENT : 0;
            close(descriptor);
        }
    }
    path = arena_strdup(search->arena, path);
    search->step_count += (int64_t)strlen(path);
    if (reason) {
        *ARRAY_PUSH(search->arena, &library->failed_probes) = path;
        search->tree->failed_probes++;
    } else {
        library->path = path;
        library->found_by = source;
    }
    return reason;
}

bool search_file(Search *search, const char *path, FoundBy source, TreeLibrary *library)
{
    return !over_limit(search) && probe(search, path, source, library) == 0;
}

static uint8_t *presence_of(Search *search, const char *directory)
{
    size_t count = search->tree->loader.subdirectories.count;
    void **place = map_at(search->arena, &search->presence, directory);
    if (!*place) /* the working directory can change, so ld.so never gives up on a relative path */
        *place = memset(arena_alloc(search->arena, count, 1),
                        *directory == '/' ? PRESENCE_UNKNOWN : PRESENCE_EXISTS, count);
    search->step_count += (int64_t)strlen(directory) + 1;
    return *place;
}

/* As probe(), with ENOENT for a directory that is not there. */
static int probe_directory(Search *search, SearchDirectory *directory, const char *name,
                           TreeLibrary *library)
{
    const Strings *subdirectories = &search->tree->loader.subdirectories;
    uint8_t *presence = presence_of(search, directory->path);
    const char *slash = *directory->path && strcmp(directory->path, "/") != 0 ? "/" : "";
    int reason = ENOENT;
    for (size_t i = 0; i < subdirectories->count && reason; i++) {
        if (presence[i] == PRESENCE_ABSENT)
            continue;
        char path[3 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s%s", directory->path, slash, subdirectories->items[i],
                 name);
        reason = probe(search, path, directory->source, library);
        directory->failed_probes += reason != 0;
        if (presence[i] == PRESENCE_UNKNOWN) {
            struct stat status;
            path[strlen(path) - strlen(name)] = '\0';
            presence[i] = stat(path, &status) == 0 ? PRESENCE_EXISTS : PRESENCE_ABSENT;
        }
    }
    directory->exists = !reason || presence[subdirectories->count - 1] == PRESENCE_EXISTS;
    return directory->exists ? reason : ENOENT;
}

bool search_directories(Search *search, const SearchDirectories *directories, const char *name,
                        TreeLibrary *library)
{
    for (size_t i = 0; i < directories->count && !over_limit(search); i++) {
        int reason = probe_directory(search, directories->items[i], name, library);
        if (!reason) {
            directories->items[i]->found_count++;
            library->directory = directories->items[i];
            return true;
        }
        if (reason != ENOENT && reason != EACCES)
            return false; /* such as a loop of links: ld.so gives up on the rest of this path */
    }
    return false;
}
