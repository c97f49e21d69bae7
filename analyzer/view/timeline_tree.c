/* The trees of who pulled in what: each library or Python module, followed by those that it asked
 * for, costliest first. */
#include "base/text.h"
#include "base/values.h"
#include "view/timeline.h"

enum {
    NOTABLE_PERCENT = 3, /* of the tree's time: such a branch starts unfolded */
    LEAST_SHOWN = 4,     /* of a branch's children; after these, the cheap ones are gathered */
    LEAST_GATHERED = 3,
    IMPORT_PARTS = 2000 /* an import under 1/IMPORT_PARTS of all import time gets no row */
};

typedef struct Branch {
    const char *name; /* NULL for the trunk, and for a group of cheap branches */
    const char *tag;
    int64_t total_ns, estimated_ns, count; /* of it and all under it */
    int64_t depth;
    bool afterwards; /* it stands last, and starts folded */
    ARRAY(struct Branch *) children;
} Branch;

typedef struct {
    Arena *arena;
    const char *key, *members; /* "libraries" */
    Branch *trunk;
    int64_t least_ns; /* for a row */
    int64_t open_depths;
} Tree;

static int costliest_first(const void *left, const void *right)
{
    const Branch *a = *(Branch *const *)left, *b = *(Branch *const *)right;
    if (a->afterwards != b->afterwards)
        return ORDER(a->afterwards, b->afterwards);
    return a->total_ns != b->total_ns ? ORDER(b->total_ns, a->total_ns) : ORDER(a, b);
}

static void add_child(Arena *arena, Branch *parent, Branch *child)
{
    *ARRAY_PUSH(arena, &parent->children) = child;
    figure_add(&parent->total_ns, child->total_ns);
    parent->estimated_ns += child->estimated_ns;
    parent->count += child->count;
}

/* What any CUDA program pays is no fault of the library that happened to load the driver. */
static Tree library_tree(Arena *arena, const Focus *focus)
{
    const Process *process = focus->process;
    Branch *trunk = ARENA_NEW(arena, Branch);
    Branch *branches = arena_alloc(arena, process->libraries.count, sizeof *branches);
    const LibraryTally *own = tally_by_library(arena, &focus->tally, process);
    for (size_t i = 0; i < process->libraries.count; i++) {
        branches[i].estimated_ns = own[i].estimated_ns;
        for (Phase phase = 0; phase < PHASE_COUNT; phase++)
            branches[i].total_ns += phase_is_cuda_floor(phase) ? 0 : own[i].phase_ns[phase];
    }
    /* A requester is loaded first, so going backwards completes each branch before it is adopted.
     */
    for (size_t i = process->libraries.count; i-- > 0;) {
        const Library *library = &process->libraries.items[i], *requester = library->requester;
        const Span *opening = library->opened_by;
        if (library_is(library, LIBRARY_SHIM))
            continue;
        bool is_root = !requester || requester >= library || library_is(requester, LIBRARY_SHIM);
        branches[i].name = library->label;
        branches[i].tag = opening && opening->library == library->traced ? "dlopen" : NULL;
        branches[i].count++;
        add_child(arena, is_root ? trunk : &branches[requester->traced->index], &branches[i]);
    }
    return (Tree){arena, "tree", "libraries", trunk, 0, INT64_MAX};
}

static const char *import_tag(const Import *import)
{
    if (import->span->open)
        return "unfinished";
    return import->missing ? "not found" : import->compiled ? "compiled" : NULL;
}

static Tree import_tree(Arena *arena, const Focus *focus)
{
    const Python *python = &focus->process->python;
    Branch *trunk = ARENA_NEW(arena, Branch), *later = ARENA_NEW(arena, Branch);
    *later = (Branch){"after the wait", .count = 1, .afterwards = true};
    Branch *branches = arena_alloc(arena, python->imports.count, sizeof *branches);
    for (size_t i = python->imports.count; i-- > 0;) {
        const Import *import = &python->imports.items[i];
        branches[i].name = import->module;
        branches[i].tag = import_tag(import);
        branches[i].total_ns = import->total_ns;
        branches[i].count++;
        Branch *top = import->span->start_ns < focus->end_ns ? trunk : later;
        add_child(arena, import->parent ? &branches[import->parent - python->imports.items] : top,
                  &branches[i]);
    }
    if (later->children.count)
        add_child(arena, trunk, later);
    return (Tree){arena, "imports", "modules", trunk, trunk->total_ns / IMPORT_PARTS, 1};
}

static void arrange_children(const Tree *tree, Branch *branch, int64_t notable_ns)
{
    ARRAY_SORT(&branch->children, costliest_first);
    Branch **children = branch->children.items;
    size_t shown = 0, count = branch->children.count;
    Branch *later = count && children[count - 1]->afterwards ? children[--count] : NULL;
    while (shown < count && children[shown]->total_ns >= tree->least_ns &&
           (shown < LEAST_SHOWN || children[shown]->total_ns > notable_ns))
        shown++;
    if (!shown || shown + LEAST_GATHERED > count)
        return;
    Branch *group = ARENA_NEW(tree->arena, Branch);
    for (size_t i = shown; i < count; i++)
        add_child(tree->arena, group, children[i]);
    children[shown] = group;
    branch->children.count = shown + 1;
    if (later)
        children[branch->children.count++] = later;
}

static void add_row(const Tree *tree, json_t *rows, const Branch *branch, int64_t notable_ns)
{
    Arena *arena = tree->arena;
    json_t *row = append_object(rows);
    set_text(row, "name", branch->name);
    set_text(row, "tag", branch->tag);
    if (branch->children.count && branch->name && !branch->afterwards)
        set_text(row, "below",
                 arena_printf(arena, "and %s more", text_count(arena, branch->count - 1)));
    else if (!branch->name)
        set_text(
            row, "below",
            arena_printf(arena, "%s cheaper %s", text_count(arena, branch->count), tree->members));
    set_figure(row, "depth", branch->depth);
    set_figure(row, "total_ns", branch->total_ns);
    set_figure(row, "estimated_ns", branch->estimated_ns);
    set_flag(row, "open",
             branch->name && !branch->afterwards && branch->children.count &&
                 branch->depth < tree->open_depths &&
                 (branch->children.items[0]->total_ns > notable_ns ||
                  (!branch->depth && !tree->least_ns)));
}

static void set_tree(json_t *timeline, Tree tree)
{
    Branch *trunk = tree.trunk;
    int64_t notable_ns = figure_share(trunk->total_ns, NOTABLE_PERCENT, 100);
    set_figure(timeline, arena_printf(tree.arena, "%s_ns", tree.key), trunk->total_ns);
    json_t *rows = set_array(timeline, tree.key);
    ARRAY(Branch *) stack = {0};
    trunk->depth = -1;
    for (Branch *branch = trunk; branch; branch = stack.count ? stack.items[--stack.count] : NULL) {
        if (branch->name || branch == trunk)
            arrange_children(&tree, branch, notable_ns);
        if (branch != trunk)
            add_row(&tree, rows, branch, notable_ns);
        for (size_t i = branch->children.count; i-- > 0;) {
            branch->children.items[i]->depth = branch->depth + 1;
            if (branch->children.items[i]->total_ns >= tree.least_ns)
                *ARRAY_PUSH(tree.arena, &stack) = branch->children.items[i];
        }
    }
}

void timeline_set_trees(json_t *timeline, const Focus *focus)
{
    Arena scratch = {0};
    set_tree(timeline, library_tree(&scratch, focus));
    set_tree(timeline, import_tree(&scratch, focus));
    arena_free(&scratch);
}
