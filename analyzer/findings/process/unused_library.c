/* unused-library: a library that was costly to load, though nothing in use binds to it. */
#include "base/text.h"
#include "findings/clues.h"
#include "findings/cures.h"
#include "findings/process/relinking.h"
#include "findings/rules.h"
#include "model/process/bindings.h"
#include "model/process/opens.h"

enum {
    MOST_NAMES = 4
};

typedef struct {
    Libraries needs;
    Libraries linked_by; /* those in use that name it */
    bool named, named_by_unreferenced, named_without_plt, opened;
    bool in_use;
    int64_t own_ns, with_needed_ns; /* if it is unused: alone, and with those that it brings in */
} Dependency;

/* The unused libraries that one file links, and the ones that they bring in. */
typedef struct {
    Claim claim;
    Libraries linked;
    int64_t brought_count, constructors_ns;
    const Library *worst, *costliest; /* by with_needed_ns among the linked, by own_ns among all */
} UnusedGroup;

static bool is_called_through_shim(const Process *process, const Library *library)
{
    if (!text_starts_with(library->name, "libcudart."))
        return library == process->driver || clue_is_active(process, library);
    ARRAY_EACH (call, &process->calls)
        if (call->entry->api == API_RUNTIME)
            return true;
    return false;
}

static bool code_in_use_calls_dlsym(const Process *process)
{
    ARRAY_EACH (library, &process->libraries)
        if (!library->unreferenced && library->traced->totals[TOTAL_DLSYMS])
            return true;
    return false;
}

/* A recording shows bindings through the PLT and dlsym. Only the files show those to data, and
 * those of code built with -fno-plt. */
static bool is_bound(const Process *process, const Library *library, const Dependency *node)
{
    if (!process->references_known)
        return library->bindings_to != 0 || node->named_without_plt || !process->complete;
    return !library->unreferenced || (library->bindings_to > 0 && !node->named_by_unreferenced &&
                                      code_in_use_calls_dlsym(process));
}

static Dependency *build_graph(Review *review)
{
    const Process *process = review->process;
    const Libraries *needs = bindings_needs(review->scratch, process);
    Dependency *nodes = arena_alloc(review->scratch, process->libraries.count, sizeof *nodes);
    ARRAY_EACH (library, &process->libraries) {
        nodes[library->traced->index].needs = needs[library->traced->index];
        ARRAY_EACH (needed, &needs[library->traced->index]) {
            Dependency *node = &nodes[(*needed)->traced->index];
            node->named = true;
            node->named_by_unreferenced |= library->unreferenced;
            node->named_without_plt |= !library->traced->plt_relocations;
        }
    }
    const Opener *openers = opens_by_library(review->scratch, process);
    for (size_t i = 0; i < process->libraries.count; i++)
        nodes[i].opened = openers[i].was_opened;
    return nodes;
}

static void mark_in_use(Review *review, Dependency *nodes)
{
    const Process *process = review->process;
    Libraries reached = {0};
    ARRAY_EACH (library, &process->libraries) {
        Dependency *node = &nodes[library->traced->index];
        node->in_use = !node->named || node->opened || !library->requester ||
                       library_is(library, LIBRARY_LOADER | LIBRARY_INHERITED) ||
                       is_called_through_shim(process, library) ||
                       (process->references_known && is_bound(process, library, node));
        if (node->in_use)
            *ARRAY_PUSH(review->scratch, &reached) = library;
    }
    for (size_t i = 0; i < reached.count; i++) {
        const Library *library = reached.items[i];
        ARRAY_EACH (needed, &nodes[library->traced->index].needs) {
            Dependency *node = &nodes[(*needed)->traced->index];
            *ARRAY_PUSH(review->scratch, &node->linked_by) = library;
            /* Nobody else can relink NVIDIA's libraries. And the files were not searched for what
             * a library binds to if only dlsym leads to it. */
            if (node->in_use || !(is_bound(process, *needed, node) ||
                                  cure_is_nvidia_library(library->name) || library->unreferenced))
                continue;
            node->in_use = true;
            *ARRAY_PUSH(review->scratch, &reached) = *needed;
        }
    }
}

/* The unused library that brought this one in, or itself. NULL if it is in use. */
static const Library *head_of(const Dependency *nodes, const Library *library)
{
    if (!library || nodes[library->traced->index].in_use)
        return NULL;
    while (library && !nodes[library->traced->index].linked_by.count)
        library = library->requester;
    return library && !nodes[library->traced->index].in_use ? library : NULL;
}

static const char *names_of(Arena *arena, const Libraries *libraries)
{
    Strings names = {0};
    for (size_t i = 0; i < libraries->count && i < MOST_NAMES; i++)
        *ARRAY_PUSH(arena, &names) = libraries->items[i]->name;
    const char *list = text_join(arena, &names, ", ");
    return libraries->count > MOST_NAMES
               ? arena_printf(arena, "%s and %zu more", list, libraries->count - MOST_NAMES)
               : list;
}

static void explain(Review *review, Finding *finding, const UnusedGroup *group,
                    const Dependency *nodes)
{
    Arena *arena = review->arena;
    bool certain = review->process->references_known;
    const Library *worst = group->worst, *costliest = group->costliest;
    const char *linked_by = names_of(arena, &nodes[worst->traced->index].linked_by);
    Libraries others = {0};
    ARRAY_EACH (library, &group->linked) {
        *ARRAY_PUSH(arena, &finding->remedy.unused) = (*library)->path;
        if (*library != worst)
            *ARRAY_PUSH(review->scratch, &others) = *library;
    }
    finding->summary =
        arena_printf(arena, "loading %s%s never used", worst->name,
                     others.count ? " and other libraries that were" : ", which was");
    finding_say(arena, &finding->evidence, "%s is linked by %s, but %s.", worst->name, linked_by,
                certain ? "no code in use binds to it" : "none of its functions was called");
    if (others.count)
        finding_say(arena, &finding->evidence, "The same goes for %s.", names_of(arena, &others));
    if (group->brought_count)
        finding_say(arena, &finding->evidence, "That brings in %s.",
                    text_counted(arena, group->brought_count, "more unused library",
                                 "more unused libraries"));
    if (costliest != worst)
        finding_say(arena, &finding->evidence, "The costliest is %s, at %s.", costliest->name,
                    text_duration(arena, nodes[costliest->traced->index].own_ns));
    if (group->constructors_ns > finding->cost_ns / 10)
        finding_say(arena, &finding->evidence, "Constructors took %s.",
                    text_duration(arena, group->constructors_ns));
    cure_unused_library(arena, finding, linked_by);
    if (!certain)
        finding_say(arena, &finding->advice,
                    "The files were not at hand to check for other references; if there are some, "
                    "load it with dlopen when it is needed.");
}

static UnusedGroup *group_of(UnusedGroup *groups, const Dependency *nodes, const Library *head)
{
    return &groups[nodes[head->traced->index].linked_by.items[0]->traced->index];
}

static void claim_loading(Review *review, Dependency *nodes, UnusedGroup *groups)
{
    ARRAY_EACH (piece, &review->process->timeline) {
        const Library *head = head_of(nodes, piece->library);
        if (!head || !(phase_is_loader(piece->phase) || piece->phase == PHASE_CONSTRUCTORS))
            continue;
        UnusedGroup *group = group_of(groups, nodes, head);
        int64_t ns = claim_piece(review, &group->claim, piece);
        claim_share(review, &group->claim, piece, FINDING_SLOW_STORAGE);
        nodes[piece->library->traced->index].own_ns += ns;
        nodes[head->traced->index].with_needed_ns += ns;
        group->constructors_ns += piece->phase == PHASE_CONSTRUCTORS ? ns : 0;
    }
}

static void add_library(Review *review, const Dependency *nodes, UnusedGroup *groups,
                        const Library *library)
{
    const Library *head = head_of(nodes, library);
    if (!head)
        return;
    UnusedGroup *group = group_of(groups, nodes, head);
    const Dependency *node = &nodes[library->traced->index];
    if (!group->costliest || node->own_ns > nodes[group->costliest->traced->index].own_ns)
        group->costliest = library;
    if (head != library) {
        group->brought_count++;
        return;
    }
    *ARRAY_PUSH(review->scratch, &group->linked) = library;
    if (!group->worst || node->with_needed_ns > nodes[group->worst->traced->index].with_needed_ns)
        group->worst = library;
}

/* One flag cures all that a file links, so they share a finding. */
void rule_unused_library(Review *review)
{
    const Process *process = review->process;
    Dependency *nodes = build_graph(review);
    mark_in_use(review, nodes);
    UnusedGroup *groups = arena_alloc(review->scratch, process->libraries.count, sizeof *groups);
    claim_loading(review, nodes, groups);
    ARRAY_EACH (library, &process->libraries)
        add_library(review, nodes, groups, library);
    for (const UnusedGroup *group = groups; group < groups + process->libraries.count; group++) {
        Finding *finding =
            group->worst && relinking_pays(review->wait, group->claim.ns)
                ? review_add(review, FINDING_UNUSED_LIBRARY, group->worst, &group->claim)
                : NULL;
        if (finding)
            explain(review, finding, group, nodes);
    }
}
