/* library-search: many failed probes along LD_LIBRARY_PATH, or along RPATH and RUNPATH. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/cures.h"
#include "findings/static/rules.h"

typedef struct {
    int64_t failed_probes, directory_count;
    int64_t useless_probes, useless_count; /* in directories where nothing is found */
    Strings useful;
} ProbeCounts;

static void add_to_counts(Arena *arena, const Inspection *inspection, ProbeCounts *counts,
                          const SearchDirectory *directory)
{
    counts->failed_probes += directory->failed_probes;
    counts->directory_count++;
    if (inspection_needs_directory(inspection, directory))
        *ARRAY_PUSH(arena, &counts->useful) = directory->written;
    if (!directory->found_count) {
        counts->useless_probes += directory->failed_probes;
        counts->useless_count++;
    }
}

static const char *describe(Arena *arena, const ProbeCounts *counts, const char *path_name)
{
    return arena_printf(arena, "ld.so would make %s failed probes along %s, which has %s; %s.",
                        text_count(arena, counts->failed_probes), path_name,
                        text_counted(arena, counts->directory_count, "directory", "directories"),
                        counts->useless_count
                            ? arena_printf(arena, "nothing is loaded from %s of them",
                                           text_count(arena, counts->useless_count))
                            : "each supplies a library");
}

/* A library that is missing on this machine, as the driver is on a login node, may lie in any of
 * the directories elsewhere. No shorter path can then be offered. Returns whether that is so. */
static bool advise_without_path(Arena *arena, Finding *finding, const Tree *tree, Actor actor)
{
    const TreeLibrary *missing = resolve_first_missing(tree);
    if (!missing)
        return false;
    finding->actor = actor;
    finding->advice = arena_printf(
        arena,
        "Keep only the directories that supply a library. To learn which those are, inspect it on "
        "a node where %s is found.",
        inspection_name(missing));
    return true;
}

static void judge_library_path(Arena *arena, const Inspection *inspection, Findings *findings)
{
    ProbeCounts counts = {0};
    ARRAY_EACH (directory, &inspection->tree.directories)
        if ((*directory)->source == FOUND_IN_LIBRARY_PATH)
            add_to_counts(arena, inspection, &counts, *directory);
    if (counts.failed_probes < INSPECT_FAILED_PROBES)
        return;
    Finding *finding = inspect_add_finding(arena, findings, FINDING_LIBRARY_SEARCH, NULL);
    finding->evidence = describe(arena, &counts, "LD_LIBRARY_PATH");
    if (advise_without_path(arena, finding, &inspection->tree, ACTOR_USER))
        return;
    const char *shorter = inspection->shorter_library_path;
    cure_library_path(
        arena, finding, shorter,
        shorter ? inspection->tree.failed_probes - inspection->shorter_path_failed_probes : 0);
}

static void judge_own_paths(Arena *arena, const Inspection *inspection, Findings *findings)
{
    const Tree *tree = &inspection->tree;
    ProbeCounts *counts_by_library =
        arena_alloc(arena, tree->libraries.count, sizeof *counts_by_library);
    int64_t total = 0;
    size_t worst = 0;
    ARRAY_EACH (directory, &tree->directories) {
        if (!(*directory)->owner)
            continue;
        size_t index = (*directory)->owner->index;
        add_to_counts(arena, inspection, &counts_by_library[index], *directory);
        total += (*directory)->failed_probes;
        worst = counts_by_library[index].failed_probes > counts_by_library[worst].failed_probes
                    ? index
                    : worst;
    }
    if (total < INSPECT_FAILED_PROBES)
        return;
    const TreeLibrary *owner = tree->libraries.items[worst];
    Finding *finding = inspect_add_finding(arena, findings, FINDING_LIBRARY_SEARCH, owner);
    finding->evidence =
        describe(arena, &counts_by_library[worst],
                 arena_printf(arena, "the %s of %s", owner->facts->runpath ? "RUNPATH" : "RPATH",
                              inspection_name(owner)));
    if (total > counts_by_library[worst].failed_probes)
        finding->evidence =
            arena_printf(arena, "%s The paths of other files add %s.", finding->evidence,
                         text_count(arena, total - counts_by_library[worst].failed_probes));
    if (advise_without_path(arena, finding, tree, ACTOR_BUILDER))
        return;
    bool mostly_useless =
        counts_by_library[worst].useless_probes * 2 >= counts_by_library[worst].failed_probes;
    cure_own_path(arena, finding, owner->path, owner->facts->runpath,
                  mostly_useless ? text_join(arena, &counts_by_library[worst].useful, ":") : NULL);
}

void inspect_library_search(Arena *arena, const Inspection *inspection, Findings *findings)
{
    judge_library_path(arena, inspection, findings);
    judge_own_paths(arena, inspection, findings);
}
