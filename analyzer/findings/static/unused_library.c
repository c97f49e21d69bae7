/* unused-library: a large library that is linked, though no code in use binds to it. */
#include "base/text.h"
#include "findings/baselines.h"
#include "findings/cures.h"
#include "findings/static/rules.h"

/* An unused library, with the unused ones that it is the first to bring in. */
typedef struct {
    Strings linked_by;     /* the files in use that name it */
    bool linked_by_nvidia; /* so nobody else can take it away */
    int64_t library_count, bytes, relocation_count;
} UnusedGroup;

static UnusedGroup *group_unused(Arena *arena, const Tree *tree)
{
    UnusedGroup *groups = arena_alloc(arena, tree->libraries.count, sizeof *groups);
    ARRAY_EACH (library, &tree->libraries) {
        ARRAY_EACH (needed, &(*library)->needs) {
            if (!(*library)->reachable || (*needed)->reachable)
                continue;
            UnusedGroup *group = &groups[(*needed)->index];
            *ARRAY_PUSH(arena, &group->linked_by) = inspection_name(*library);
            group->linked_by_nvidia |= inspect_is_nvidia_library(*library);
        }
    }
    ARRAY_EACH (library, &tree->libraries) {
        if ((*library)->reachable)
            continue;
        const TreeLibrary *head = *library;
        while (!groups[head->index].linked_by.count)
            head = head->parent;
        const ElfFacts *facts = (*library)->facts;
        groups[head->index].library_count++;
        groups[head->index].bytes += facts->file_bytes;
        groups[head->index].relocation_count +=
            facts->relocations.symbolic + (facts->bind_now ? facts->relocations.plt : 0);
    }
    return groups;
}

static void add(Arena *arena, Findings *findings, const TreeLibrary *library,
                const UnusedGroup *group)
{
    Finding *finding = inspect_add_finding(arena, findings, FINDING_UNUSED_LIBRARY, library);
    const char *linked_by = text_join(arena, &group->linked_by, ", ");
    const char *others = "";
    if (group->library_count > 1)
        others = arena_printf(arena, ", with %s that it brings in",
                              text_counted(arena, group->library_count - 1, "more unused library",
                                           "more unused libraries"));
    finding->evidence = arena_printf(
        arena, "%s is linked by %s, but no code in use binds to it. It is %s to load%s.",
        inspection_name(library), linked_by, text_bytes(arena, group->bytes), others);
    cure_unused_library(arena, finding, linked_by);
}

void inspect_unused_library(Arena *arena, const Inspection *inspection, Findings *findings)
{
    const UnusedGroup *groups = group_unused(arena, &inspection->tree);
    ARRAY_EACH (library, &inspection->tree.libraries) {
        const UnusedGroup *group = &groups[(*library)->index];
        if (group->linked_by_nvidia)
            continue;
        if (group->bytes >= INSPECT_UNUSED_BYTES ||
            group->relocation_count >= INSPECT_UNUSED_BINDINGS ||
            group->library_count >= INSPECT_UNUSED_LIBRARIES)
            add(arena, findings, *library, group);
    }
}
