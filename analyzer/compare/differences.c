#include "compare/differences.h"

#include "base/map.h"
#include "base/text.h"
#include "recording/environment.h"

typedef struct {
    Arena *arena;
    Differences list;
    bool both_python;
} Finder;

static void add(Finder *finder, DifferenceKind kind, const char *name, const char *a, const char *b)
{
    if (!text_equal(a, b))
        *ARRAY_PUSH(finder->arena, &finder->list) = (Difference){kind, name, a, b};
}

/* As add(), for a value that a recording may simply not have captured. A missing one is no
 * difference. */
static void add_known(Finder *finder, DifferenceKind kind, const char *name, const char *a,
                      const char *b)
{
    if (a && *a && b && *b)
        add(finder, kind, name, a, b);
}

static const char *gpus_of(Arena *arena, const Process *process)
{
    Strings names = {0};
    Map seen = {0};
    ARRAY_EACH (device, &process->trace->devices) {
        void **place = map_at(arena, &seen, (*device)->name);
        if (!*place)
            *ARRAY_PUSH(arena, &names) = (*device)->name;
        *place = *device;
    }
    return text_join(arena, &names, ", ");
}

static const char *count_or_null(Arena *arena, size_t count)
{
    return count ? text_count(arena, (int64_t)count) : NULL;
}

static void find_in_machine(Finder *finder, const Process *a, const Process *b)
{
    static const Pair facts[] = {{"host", "host"},
                                 {"CPU", "cpu"},
                                 {"kernel", "kernel"},
                                 {"glibc", "glibc"},
                                 {"driver", "driver_release"},
                                 {"persistence daemon", "persistence_daemon"}};
    Arena *arena = finder->arena;
    for (const Pair *fact = facts; fact < facts + COUNT_OF(facts); fact++)
        add_known(finder, DIFFERS_IN_MACHINE, fact->name, process_fact(a, fact->value),
                  process_fact(b, fact->value));
    add_known(finder, DIFFERS_IN_MACHINE, "driver's CUDA version", process_driver_version(arena, a),
              process_driver_version(arena, b));
    add_known(finder, DIFFERS_IN_MACHINE, "GPU", gpus_of(arena, a), gpus_of(arena, b));
}

static const char *arguments_of(Arena *arena, const Process *process)
{
    Strings words = process->trace->arguments;
    return words.count > 1 ? text_shell_line(arena, &(Strings){words.items + 1, words.count - 1, 0})
                           : NULL;
}

static void find_in_program(Finder *finder, const Process *a, const Process *b)
{
    Arena *arena = finder->arena;
    bool same_name = text_equal(text_basename(a->exe), text_basename(b->exe));
    add_known(finder, DIFFERS_IN_PROGRAM, "program", same_name ? a->exe : text_basename(a->exe),
              same_name ? b->exe : text_basename(b->exe));
    add(finder, DIFFERS_IN_PROGRAM, "arguments", arguments_of(arena, a), arguments_of(arena, b));
    add_known(finder, DIFFERS_IN_PROGRAM, "module loading", process_fact(a, "module_loading"),
              process_fact(b, "module_loading"));
    add_known(finder, DIFFERS_IN_PROGRAM, "CUDA runtime", process_fact(a, "runtime_version"),
              process_fact(b, "runtime_version"));
    add_known(finder, DIFFERS_IN_PROGRAM, "visible GPUs",
              count_or_null(arena, a->trace->devices.count),
              count_or_null(arena, b->trace->devices.count));
}

/* Whether a difference in the variable is worth showing. Ranks and job numbers differ between any
 * two runs. */
static bool is_relevant_variable(const Finder *finder, const char *name)
{
    return (finder->both_python && text_starts_with(name, "PYTHON")) ||
           text_starts_with(name, "LD_") || text_starts_with(name, "CUDA_") ||
           text_starts_with(name, "GLIBC_") || text_starts_with(name, "OMPI_MCA_") ||
           text_ends_with(name, "_SIZE") || text_ends_with(name, "_NTASKS");
}

/* In audit mode the launcher appends a tunable of its own, which is no difference between the
 * commands. */
static void remove_auditors_tunable(Arena *arena, const Process *process, Strings *variables)
{
    const char *tunables = environment_get(variables, "GLIBC_TUNABLES");
    const char *colon = tunables ? strrchr(tunables, ':') : NULL;
    if (tunables && process->trace->mode == MODE_AUDIT &&
        text_starts_with(colon ? colon + 1 : tunables, STATIC_TLS_TUNABLE))
        environment_set(arena, variables, "GLIBC_TUNABLES",
                        colon ? arena_strndup(arena, tunables, (size_t)(colon - tunables)) : NULL);
}

static const char *name_of(Arena *arena, const char *setting)
{
    return arena_strndup(arena, setting, strcspn(setting, "="));
}

/* A side's variables as the user set them, without what firstcall added. */
static Strings variables_of(const Finder *finder, const Side *side)
{
    Arena *arena = finder->arena;
    const Process *process = side->typical.subject;
    Strings variables = {0};
    ARRAY_EACH (variable, &process->trace->variables)
        if (is_relevant_variable(finder, variable->name))
            environment_set(arena, &variables, variable->name, variable->value);
    environment_remove_shim(arena, &variables);
    remove_auditors_tunable(arena, process, &variables);
    ARRAY_EACH (setting, &side->settings)
        environment_set(arena, &variables, name_of(arena, *setting), strchr(*setting, '=') + 1);
    if (side->fresh_jit_cache)
        environment_set(arena, &variables, "CUDA_CACHE_PATH", NULL);
    return variables;
}

static void find_in_variables(Finder *finder, const Side *side_a, const Side *side_b)
{
    Strings a = variables_of(finder, side_a), b = variables_of(finder, side_b);
    ARRAY_EACH (setting, &a) {
        const char *name = name_of(finder->arena, *setting);
        add(finder, DIFFERS_IN_VARIABLE, name, environment_get(&a, name),
            environment_get(&b, name));
    }
    ARRAY_EACH (setting, &b) {
        const char *name = name_of(finder->arena, *setting);
        if (!environment_get(&a, name))
            add(finder, DIFFERS_IN_VARIABLE, name, NULL, environment_get(&b, name));
    }
}

static void find_in_python(Finder *finder, const Python *a, const Python *b)
{
    add_known(finder, DIFFERS_IN_PROGRAM, "Python", a->version, b->version);
    add_known(finder, DIFFERS_IN_PROGRAM, "Python's prefix", a->prefix, b->prefix);
    ARRAY_EACH (each, &b->packages) {
        const Package *in_b = *each, *in_a = python_find_package(a, in_b->name);
        if (!in_a || in_b->standard)
            continue;
        add_known(finder, DIFFERS_IN_PACKAGE, in_b->name, in_a->version, in_b->version);
        add_known(finder, DIFFERS_IN_FILE_SYSTEM, in_b->name, in_a->filesystem, in_b->filesystem);
    }
}

static void compare_library(Finder *finder, const Library *a, const Library *b)
{
    bool is_program = library_is(a, LIBRARY_PROGRAM);
    if (!is_program)
        add(finder, DIFFERS_IN_LIBRARY, b->label, a->path, b->path);
    if (!is_program || text_equal(a->name, b->name))
        add_known(finder, DIFFERS_IN_BUILD_ID, b->label, a->traced->build_id, b->traced->build_id);
    add_known(finder, DIFFERS_IN_FILE_SYSTEM, b->label, a->filesystem, b->filesystem);
}

/* Removes and returns the first of `unmatched` that has the same key or, if `key` is NULL, the same
 * path. */
static const Library *take_match(const Library **unmatched, const char **keys, size_t count,
                                 const Library *wanted, const char *key)
{
    for (size_t i = 0; i < count; i++) {
        const Library *library = unmatched[i];
        if (library && (key ? text_equal(keys[i], key) : text_equal(library->path, wanted->path))) {
            unmatched[i] = NULL;
            return library;
        }
    }
    return NULL;
}

/* Several libraries may share a name, as Python's extension modules do, so they are paired by path
 * first and by key after that. */
static void find_in_libraries(Finder *finder, const Process *a, const Process *b)
{
    Arena *arena = finder->arena;
    size_t count = b->libraries.count;
    const Library **unmatched = arena_alloc(arena, count, sizeof *unmatched);
    const Library **partners = arena_alloc(arena, a->libraries.count, sizeof *partners);
    const char **keys = arena_alloc(arena, count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = label_library_key(arena, unmatched[i] = &b->libraries.items[i]);
    ARRAY_EACH (library, &a->libraries)
        partners[library->traced->index] = take_match(unmatched, keys, count, library, NULL);
    ARRAY_EACH (library, &a->libraries) {
        const Library *partner = partners[library->traced->index];
        if (!partner)
            partner =
                take_match(unmatched, keys, count, library, label_library_key(arena, library));
        if (partner && !library_is(library, LIBRARY_SHIM))
            compare_library(finder, library, partner);
        else if (!library_is(library, LIBRARY_SHIM | LIBRARY_PROGRAM))
            add(finder, DIFFERS_IN_LIBRARY, library->label, library->path, NULL);
    }
    for (size_t i = 0; i < count; i++)
        if (unmatched[i] && !library_is(unmatched[i], LIBRARY_SHIM | LIBRARY_PROGRAM))
            add(finder, DIFFERS_IN_LIBRARY, unmatched[i]->label, NULL, unmatched[i]->path);
}

static bool libraries_are_known(const Process *process)
{
    return process->trace->mode != MODE_LAUNCHER || process_fact(process, "fully_static");
}

Differences differences_find(Arena *arena, const Side *a, const Side *b)
{
    const Python *pythons[] = {&a->typical.subject->python, &b->typical.subject->python};
    Finder finder = {arena, .both_python = pythons[0]->timed && pythons[1]->timed};
    find_in_machine(&finder, a->typical.subject, b->typical.subject);
    find_in_program(&finder, a->typical.subject, b->typical.subject);
    find_in_python(&finder, pythons[0], pythons[1]);
    find_in_variables(&finder, a, b);
    if (libraries_are_known(a->typical.subject) && libraries_are_known(b->typical.subject))
        find_in_libraries(&finder, a->typical.subject, b->typical.subject);
    return finder.list;
}
