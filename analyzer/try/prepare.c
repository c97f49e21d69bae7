/* Turns a cure into files, settings and the shell lines that do the same. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "model/names.h"
#include "repeat/page_cache.h"
#include "try/cure.h"
#include "try/stand_in.h"

enum {
    LONGEST_SHOWN_VALUE = 24,
    COPY_STEP_BYTES = 16 * 1024 * 1024
};

#define ADD_LINE(cure, ...) (*ARRAY_PUSH(arena, &(cure)->shell) = arena_printf(arena, __VA_ARGS__))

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

static void prepare_variables(Arena *arena, Cure *cure)
{
    Strings words = {0};
    ARRAY_EACH (setting, &cure->remedy.settings)
        *ARRAY_PUSH(arena, &words) = setting_words(arena, setting);
    if (cure->remedy.cache_variable)
        *ARRAY_PUSH(arena, &words) = arena_printf(arena, "move %s", cure->remedy.cache_variable);
    cure->description = text_join(arena, &words, ", ");
    *ARRAY_PUSH(arena, &cure->shell) = cure->command;
}

static const Library *library_at(const Process *process, const char *path)
{
    ARRAY_EACH (library, &process->libraries)
        if (text_equal(library->path, path))
            return library;
    return NULL;
}

/* What the libraries that need it call it. */
static const char *needed_name(const Process *process, const char *path)
{
    const Library *unused = library_at(process, path);
    if (unused && *unused->traced->soname)
        return unused->traced->soname;
    ARRAY_EACH (library, &process->libraries)
        ARRAY_EACH (name, &library->traced->needed)
            if (text_equal(text_basename(*name), text_basename(path)))
                return *name;
    return text_basename(path);
}

/* These cost next to nothing, and whatever stays loaded is likely to need them. */
static Strings without_c_runtime(Arena *arena, const Strings *paths)
{
    static const char *const names[] = {"libm.so",  "libpthread.so", "libdl.so",
                                        "librt.so", "libutil.so",    "libgcc_s.so"};
    Strings kept = {0};
    ARRAY_EACH (path, paths) {
        bool is_runtime = false;
        for (size_t i = 0; i < COUNT_OF(names); i++)
            is_runtime |= text_starts_with(text_basename(*path), names[i]);
        if (!is_runtime)
            *ARRAY_PUSH(arena, &kept) = *path;
    }
    return kept.count ? kept : *paths;
}

static bool prepare_stand_ins(Arena *arena, const Process *process, Cure *cure, Error *error)
{
    cure->remedy.unused = without_c_runtime(arena, &cure->remedy.unused);
    cure->description =
        arena_printf(arena, "empty stand-in for %s", files_words(arena, &cure->remedy.unused));
    ARRAY_EACH (unused, &cure->remedy.unused) {
        const char *soname = needed_name(process, *unused);
        const char *path = arena_printf(arena, "%s/%s", cure->directory, text_basename(*unused));
        if (!stand_in_write(arena, path, soname, error))
            return false;
        *ARRAY_PUSH(arena, &cure->preload) = path;
        ADD_LINE(cure,
                 "empty=$(mktemp) && cc -shared -x c /dev/null -Xlinker -soname=%s -o \"$empty\"",
                 text_shell_word(arena, soname));
        ADD_LINE(cure, "export LD_PRELOAD=\"$empty${LD_PRELOAD:+:$LD_PRELOAD}\"");
    }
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

static void add_once(Arena *arena, Strings *list, const char *text)
{
    ARRAY_EACH (each, list)
        if (text_equal(*each, text))
            return;
    *ARRAY_PUSH(arena, list) = text;
}

static bool prepare_stage(Arena *arena, const Process *process, const Strings *paths, Cure *cure,
                          Error *error)
{
    cure->description = arena_printf(arena, "stage %s locally", files_words(arena, paths));
    *ARRAY_PUSH(arena, &cure->search) = cure->directory;
    ADD_LINE(cure, "stage=$(mktemp -d) && cp %s \"$stage\"", text_shell_line(arena, paths));
    if (cure->needs_cold)
        page_cache_evict(paths);
    int64_t start_ns = clock_now_ns();
    ARRAY_EACH (path, paths) {
        const char *copy = arena_printf(arena, "%s/%s", cure->directory, text_basename(*path));
        if (!copy_file(*path, copy, error))
            return false;
        /* A copy has another $ORIGIN, and would not find the libraries beside the original. */
        add_once(arena, &cure->search_last, dirname(arena_strdup(arena, *path)));
        if (!must_preload(library_at(process, *path)))
            continue;
        *ARRAY_PUSH(arena, &cure->preload) = copy;
        ADD_LINE(cure, "export LD_PRELOAD=\"$stage\"/%s\"${LD_PRELOAD:+:$LD_PRELOAD}\"",
                 text_shell_word(arena, text_basename(*path)));
    }
    cure->preparation_ns = clock_now_ns() - start_ns;
    ADD_LINE(cure, "export LD_LIBRARY_PATH=\"$stage${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\":%s",
             text_shell_word(arena, text_join(arena, &cure->search_last, ":")));
    return true;
}

bool cure_prepare(const Session *session, const Process *process, Cure *cure)
{
    static unsigned serial;
    Arena *arena = session->arena;
    Error problem;
    cure->directory = arena_printf(arena, "%s/cure-%u", session->scratch, ++serial);
    mkdir(cure->directory, 0700);
    bool ready = true;
    if (cure->kind == CURE_VARIABLES) {
        prepare_variables(arena, cure);
    } else if (cure->kind == CURE_PREREAD) {
        const Strings *paths = &cure->remedy.preread;
        cure->description = arena_printf(arena, "pre-read %s", files_words(arena, paths));
        ADD_LINE(cure, "cat %s >/dev/null", text_shell_line(arena, paths));
    } else if (cure->kind == CURE_STAGE) {
        Strings paths = worth_staging(session, process, cure);
        if (!paths.count)
            return false;
        ready = prepare_stage(arena, process, &paths, cure, &problem);
    } else {
        ready = prepare_stand_ins(arena, process, cure, &problem);
    }
    cure->rejected = ready ? NULL : arena_strdup(arena, problem.message);
    return true;
}

static void surround(Arena *arena, Strings *environment, const char *name, const Strings *first,
                     const Strings *last)
{
    Strings parts = {0};
    const char *old = environment_get(environment, name);
    ARRAY_EACH (part, first)
        *ARRAY_PUSH(arena, &parts) = *part;
    if (old && *old)
        *ARRAY_PUSH(arena, &parts) = old;
    ARRAY_EACH (part, last)
        *ARRAY_PUSH(arena, &parts) = *part;
    if (first->count)
        environment_set(arena, environment, name, text_join(arena, &parts, ":"));
}

void cure_apply(const Session *session, const Cure *cure, Contender *contender)
{
    Arena *arena = session->arena;
    Strings *environment = &contender->environment;
    ARRAY_EACH (setting, &cure->remedy.settings)
        environment_set(arena, environment, setting->name, setting->value);
    /* Wherever the cure puts the cache, the trial's is its own. */
    const char *cache = cure->remedy.cache_variable;
    if (cache || cure->remedy.fills_cache) {
        environment_set(arena, environment, cache ? cache : "CUDA_CACHE_PATH", cure->directory);
        contender->fresh_jit_cache = false;
    }
    if (cure->kind == CURE_PREREAD)
        contender->preread = cure->remedy.preread;
    surround(arena, environment, "LD_LIBRARY_PATH", &cure->search, &cure->search_last);
    surround(arena, environment, "LD_PRELOAD", &cure->preload, &(Strings){0});
}
