/* unused-library: a library that was costly to load, though nothing in use binds to it. */
#include "base/text.h"
#include "model/bindings.h"
#include "rules/clues.h"
#include "rules/cures.h"
#include "rules/rules.h"

typedef struct {
    Libraries needs;
    Strings linked_by; /* the libraries in use that name it */
    bool named, named_by_unreferenced, named_without_plt, opened;
    bool in_use;
    /* Of an unused library, with the unused ones that it brings in. */
    int64_t brings_count, constructors_ns;
} Node;

static bool is_called_through_shim(const Process *process, const Library *library)
{
    if (!text_starts_with(library->name, "libcudart."))
        return library == process->driver || clue_is_active(process, library);
    ARRAY_EACH (call, &process->calls)
        if (call->entry->api == API_RUNTIME)
            return true;
    return false;
}

/* A recording shows bindings through the PLT and dlsym. Only the files show those to data, and
 * those of code built with -fno-plt. */
static bool is_bound(const Process *process, const Library *library, const Node *node)
{
    if (!process->references_known)
        return library->bindings_to != 0 || node->named_without_plt || !process->complete;
    return !library->unreferenced || (library->bindings_to > 0 && !node->named_by_unreferenced);
}

static Node *build_graph(Review *review)
{
    const Process *process = review->process;
    const Libraries *needs = bindings_needs(review->scratch, process);
    Node *nodes = arena_alloc(review->scratch, process->libraries.count, sizeof *nodes);
    ARRAY_EACH (library, &process->libraries) {
        nodes[library->traced->index].needs = needs[library->traced->index];
        ARRAY_EACH (needed, &needs[library->traced->index]) {
            Node *node = &nodes[(*needed)->traced->index];
            node->named = true;
            node->named_by_unreferenced |= library->unreferenced;
            node->named_without_plt |= !library->traced->plt_relocations;
        }
    }
    ARRAY_EACH (span, &process->trace->spans)
        if (span_is(*span, ROLE_DLOPEN) && (*span)->library)
            nodes[(*span)->library->index].opened = true;
    return nodes;
}

static void mark_in_use(Review *review, Node *nodes)
{
    const Process *process = review->process;
    Libraries reached = {0};
    ARRAY_EACH (library, &process->libraries) {
        Node *node = &nodes[library->traced->index];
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
            Node *node = &nodes[(*needed)->traced->index];
            *ARRAY_PUSH(review->scratch, &node->linked_by) = library->name;
            /* Nobody else can relink NVIDIA's libraries. */
            if (node->in_use ||
                !(is_bound(process, *needed, node) || cure_is_nvidia_library(library->name)))
                continue;
            node->in_use = true;
            *ARRAY_PUSH(review->scratch, &reached) = *needed;
        }
    }
}

/* The unused library that brought this one in, or itself. NULL if it is in use. */
static const Library *head_of(const Node *nodes, const Library *library)
{
    if (!library || nodes[library->traced->index].in_use)
        return NULL;
    while (library && !nodes[library->traced->index].linked_by.count)
        library = library->requester;
    return library && !nodes[library->traced->index].in_use ? library : NULL;
}

static void explain(Review *review, Finding *finding, const Library *library, const Node *node)
{
    Arena *arena = review->arena;
    bool certain = review->process->references_known;
    const char *linked_by = text_join(arena, &node->linked_by, ", ");
    finding->summary = arena_printf(arena, "loading %s, which was never used", library->name);
    finding_say(arena, &finding->evidence, "%s is linked by %s, but %s.", library->name, linked_by,
                certain ? "no code in use binds to it" : "none of its functions was called");
    if (node->brings_count)
        finding_say(arena, &finding->evidence, "It brings in %s.",
                    text_counted(arena, node->brings_count, "more unused library",
                                 "more unused libraries"));
    if (node->constructors_ns > finding->cost_ns / 10)
        finding_say(arena, &finding->evidence, "Constructors took %s.",
                    text_duration(arena, node->constructors_ns));
    cure_unused_library(arena, finding, linked_by);
    if (!certain)
        finding_say(arena, &finding->advice,
                    "The files were not at hand to check for other references; if there are some, "
                    "load it with dlopen when it is needed.");
    *ARRAY_PUSH(arena, &finding->remedy.unused) = library->path;
}

void rule_unused_library(Review *review)
{
    const Process *process = review->process;
    Node *nodes = build_graph(review);
    mark_in_use(review, nodes);
    Claim *claims = review_claims_by_library(review);
    ARRAY_EACH (piece, &process->timeline) {
        const Library *head = head_of(nodes, piece->library);
        if (!head || !(phase_is_loader(piece->phase) || piece->phase == PHASE_CONSTRUCTORS))
            continue;
        Claim *claim = &claims[head->traced->index];
        int64_t before_ns = claim->ns;
        claim_piece(review, claim, piece);
        if (piece->phase == PHASE_CONSTRUCTORS)
            nodes[head->traced->index].constructors_ns += claim->ns - before_ns;
    }
    ARRAY_EACH (library, &process->libraries) {
        const Library *head = head_of(nodes, library);
        if (head && head != library)
            nodes[head->traced->index].brings_count++;
    }
    ARRAY_EACH (library, &process->libraries) {
        Finding *finding =
            review_add(review, "unused-library", library, &claims[library->traced->index]);
        if (finding)
            explain(review, finding, library, &nodes[library->traced->index]);
    }
}
