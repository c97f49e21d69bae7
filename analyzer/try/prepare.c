/* Turns a cure into files and settings, and the shell steps that make the same files. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "model/process/names.h"
#include "repeat/page_cache.h"
#include "try/cure.h"
#include "try/server.h"
#include "try/stand_in.h"
#include "try/unused.h"

enum {
    LONGEST_SHOWN_VALUE = 24,
    COPY_STEP_BYTES = 16 * 1024 * 1024
};

#define ADD_STEP(cure, ...) (*ARRAY_PUSH(arena, &(cure)->steps) = arena_printf(arena, __VA_ARGS__))

static const char *files_words(Arena *arena, const Strings *paths)
{
    return paths->count == 1 ? text_basename(paths->items[0])
                             : text_counted(arena, (int64_t)paths->count, "file", "files");
}

static const char *setting_words(Arena *arena, const Setting *setting)
{
    if (!setting->value)
        return arena_printf(arena, "unset %s", setting->name);
    if (text_equal(setting->name, "LD_LIBRARY_PATH"))
        return "prune LD_LIBRARY_PATH";
    return strlen(setting->value) > LONGEST_SHOWN_VALUE
               ? arena_printf(arena, "set %s", setting->name)
               : arena_printf(arena, "%s=%s", setting->name, setting->value);
}

/* Where a cache is moved, the other settings only serve to turn it on. */
static void prepare_variables(Arena *arena, Cure *cure)
{
    Strings words = {0};
    ARRAY_EACH (setting, &cure->remedy.settings)
        *ARRAY_PUSH(arena, &words) = setting_words(arena, setting);
    cure->description = cure_is_in_place(cure) ? "a filled cache"
                        : cure->remedy.cache_place || !words.count
                            ? arena_printf(arena, "a cache in %s", cure->remedy.cache_variable)
                            : text_join(arena, &words, ", ");
}

/* If a script names the cache, the cure's other settings would make the program write there. */
static bool can_move_cache(const Session *session, const Benchmark *command, const char *variable,
                           Error *error)
{
    const char *seen = variable ? process_variable(command->side.typical.subject, variable) : NULL;
    return !seen || text_starts_with(seen, session->scratch) ||
           text_equal(seen, environment_get(&command->environment, variable)) ||
           FAIL(error, "the command sets %s itself, so change it there", variable);
}

/* The nearest directory that exists of those that will hold the printed cache. */
static const char *printed_parent(Arena *arena, const char *parent)
{
    const char *home = getenv("HOME");
    char *path = text_starts_with(parent, "$HOME")
                     ? arena_printf(arena, "%s%s", home ? home : "", parent + strlen("$HOME"))
                 : text_starts_with(parent, "$PWD")
                     ? arena_printf(arena, ".%s", parent + strlen("$PWD"))
                     : arena_strdup(arena, parent);
    return access(path, F_OK) == 0 ? path : dirname(path);
}

/* The trial's cache lies beside the one that the printed line names, so that the same storage is
 * timed. */
static bool place_cache(Arena *arena, Cure *cure, Error *error)
{
    char resolved[PATH_MAX];
    const char *parent = printed_parent(arena, cure->remedy.cache_parent);
    char *path = arena_printf(arena, "%s/.firstcall-try-XXXXXX",
                              realpath(parent, resolved) ? resolved : parent);
    if (!mkdtemp(path))
        return FAIL(error, "the cache cannot be written in %s: %s", parent, strerror(errno));
    cure->directory = cure->outside_scratch = path;
    return true;
}

/* The printed settings come before the whole command, so they would give all hosts one cache. */
static bool suits_hosts(const Benchmark *command, const Cure *cure, Error *error)
{
    return !cure->remedy.cache_per_host || !command->side.typical.job ||
           text_equal(text_basename(command->arguments.items[0]), "torchrun") ||
           FAIL(error,
                "each node needs a cache of its own, so use the line that 'firstcall run' prints");
}

static bool prepare_stand_ins(Arena *arena, const Run *run, Cure *cure, Error *error)
{
    Strings *unused = &cure->remedy.unused, names = {0};
    *unused = unused_worth_replacing(arena, run->subject, unused);
    cure->description = arena_printf(arena, "empty stand-in for %s", files_words(arena, unused));
    const char *harm = unused_elsewhere(arena, run, unused);
    if (harm)
        return FAIL(error, "%s", harm);
    ARRAY_EACH (real, unused) {
        const char *soname = unused_needed_name(run->subject, *real);
        const char *path = arena_printf(arena, "%s/%s", cure->directory, text_basename(*real));
        if (!stand_in_write(arena, path, soname, error))
            return false;
        *ARRAY_PUSH(arena, &cure->preload.first) = path;
        *ARRAY_PUSH(arena, &names) = soname;
    }
    const char *compile = "cc -shared -x c /dev/null -Xlinker -soname=";
    if (names.count == 1) {
        ADD_STEP(cure, "empty=$(mktemp) && %s%s -o \"$empty\"", compile,
                 text_shell_line(arena, &names));
        cure->preload.first_text = "\"$empty\"";
        return true;
    }
    ADD_STEP(cure, "empty=$(mktemp -d) && for lib in %s; do", text_shell_line(arena, &names));
    ADD_STEP(cure, "  %s\"$lib\" -o \"$empty/${lib##*/}\"; done", compile);
    cure->preload.first_text = "\"$(echo \"$empty\"/*)\"";
    return true;
}

static bool copy_file(const char *from, const char *to, Error *error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int target = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
    ssize_t sent = target < 0 ? -1 : 1;
    while (sent > 0 && !session_is_interrupted())
        sent = sendfile(target, source, NULL, COPY_STEP_BYTES);
    int problem = errno;
    if (source >= 0)
        close(source);
    if (target >= 0)
        close(target);
    return sent == 0 || FAIL(error, "cannot copy %s to %s: %s", from, to, strerror(problem));
}

/* Only RPATH comes before LD_LIBRARY_PATH, and a preloaded copy comes before that. */
static bool must_preload(const Library *library)
{
    return library->found_by == RULE_RPATH || library->found_by == RULE_PATH;
}

/* The libraries that lie on another file system than the scratch directory, if that is local. */
static Strings worth_staging(const Session *session, const Process *process, const Cure *cure)
{
    Strings paths = {0};
    struct statfs system;
    struct stat local, file;
    if (statfs(session->scratch, &system) != 0 || filesystem_is_remote((uint32_t)system.f_type) ||
        stat(session->scratch, &local) != 0)
        return paths;
    ARRAY_EACH (path, &cure->remedy.preread) {
        const Library *library = library_at(process, *path);
        if (library && !library_is(library, LIBRARY_PROGRAM | LIBRARY_LOADER | LIBRARY_SHIM) &&
            stat(*path, &file) == 0 && file.st_dev != local.st_dev &&
            (!must_preload(library) ||
             (*library->traced->soname && library_is(library, LIBRARY_AT_START))))
            *ARRAY_PUSH(session->arena, &paths) = *path;
    }
    return paths;
}

static bool prepare_stage(Arena *arena, const Process *process, const Strings *paths, Cure *cure,
                          Error *error)
{
    cure->description = arena_printf(arena, "stage %s locally", files_words(arena, paths));
    *ARRAY_PUSH(arena, &cure->search.first) = cure->directory;
    ADD_STEP(cure, "staged=$(mktemp -d) && cp %s \"$staged\"", text_shell_line(arena, paths));
    if (cure->needs_cold)
        page_cache_evict(paths);
    Strings preloads = {0};
    int64_t start_ns = clock_now_ns();
    ARRAY_EACH (path, paths) {
        const char *copy = arena_printf(arena, "%s/%s", cure->directory, text_basename(*path));
        if (!copy_file(*path, copy, error))
            return false;
        /* A copy has another $ORIGIN, and would not find the libraries beside the original. */
        text_add_once(arena, &cure->search.last, dirname(arena_strdup(arena, *path)));
        if (!must_preload(library_at(process, *path)))
            continue;
        *ARRAY_PUSH(arena, &cure->preload.first) = copy;
        *ARRAY_PUSH(arena, &preloads) =
            arena_printf(arena, "\"$staged\"/%s", text_shell_word(arena, text_basename(*path)));
    }
    cure->preparation_ns = clock_now_ns() - start_ns;
    cure->preload.first_text = preloads.count ? text_join(arena, &preloads, ":") : NULL;
    cure->search.first_text = "\"$staged\"";
    cure->search.last_text = text_shell_word(arena, text_join(arena, &cure->search.last, ":"));
    return true;
}

bool cure_prepare(const Session *session, const Benchmark *command, Cure *cure)
{
    static unsigned serial;
    const Run *run = &command->side.typical;
    const Process *process = run->subject;
    Arena *arena = session->arena;
    Error problem;
    cure->directory = arena_printf(arena, "%s/cure-%u", session->scratch, ++serial);
    mkdir(cure->directory, 0700);
    bool ready = true;
    if (cure->kind == CURE_VARIABLES) {
        prepare_variables(arena, cure);
        ready = can_move_cache(session, command, cure->remedy.cache_variable, &problem) &&
                suits_hosts(command, cure, &problem) &&
                (!cure->remedy.cache_place || cure_is_in_place(cure) ||
                 place_cache(arena, cure, &problem));
    } else if (cure->kind == CURE_PREREAD) {
        const Strings *paths = &cure->remedy.preread;
        cure->description = arena_printf(arena, "pre-read %s", files_words(arena, paths));
        ADD_STEP(cure, "cat %s >/dev/null", text_shell_line(arena, paths));
    } else if (cure->kind == CURE_STAGE) {
        Strings paths = worth_staging(session, process, cure);
        if (!paths.count)
            return false;
        ready = prepare_stage(arena, process, &paths, cure, &problem);
    } else if (cure->kind == CURE_IMAGE) {
        ready = server_prepare_image(arena, command, cure, &problem);
    } else {
        ready = prepare_stand_ins(arena, run, cure, &problem);
    }
    cure->rejected = ready ? NULL : arena_strdup(arena, problem.message);
    return true;
}

static void add_to_path_list(Arena *arena, Strings *environment, const char *name,
                             const Additions *additions)
{
    Strings parts = {0};
    const char *old = environment_get(environment, name);
    ARRAY_EACH (part, &additions->first)
        *ARRAY_PUSH(arena, &parts) = *part;
    if (old && *old)
        *ARRAY_PUSH(arena, &parts) = old;
    ARRAY_EACH (part, &additions->last)
        *ARRAY_PUSH(arena, &parts) = *part;
    if (additions->first.count)
        environment_set(arena, environment, name, text_join(arena, &parts, ":"));
}

void cure_apply(const Session *session, const Cure *cure, Benchmark *benchmark)
{
    Arena *arena = session->arena;
    Strings *environment = &benchmark->environment;
    ARRAY_EACH (setting, &cure->remedy.settings)
        environment_set(arena, environment, setting->name, setting->value);
    /* Wherever the cure puts the cache, the trial's is its own. */
    const char *cache = cure->remedy.cache_variable;
    if (cache || cure->remedy.fills_cache) {
        environment_set(arena, environment, cache ? cache : "CUDA_CACHE_PATH", cure->directory);
        benchmark->fresh_jit_cache &= cache && !text_equal(cache, "CUDA_CACHE_PATH");
    }
    if (cure->kind == CURE_PREREAD)
        benchmark->preread = cure->remedy.preread;
    if (cure->script)
        benchmark->arguments = server_with_script(arena, &benchmark->arguments, cure, cure->script);
    add_to_path_list(arena, environment, "LD_LIBRARY_PATH", &cure->search);
    add_to_path_list(arena, environment, "LD_PRELOAD", &cure->preload);
}
