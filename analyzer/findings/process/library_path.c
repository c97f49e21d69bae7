#include "findings/process/library_path.h"

#include "base/map.h"

/* The files that the programs below the subject loaded, each once. */
static Strings files_of_children(Review *review)
{
    Strings files = {0};
    Map seen = {0};
    const ProcessTree *tree = review->wait->tree;
    ARRAY_EACH (node, &tree->nodes) {
        if (*node == review->node || (*node)->forked || !tree_descends(*node, review->node))
            continue;
        Arena opened = {0};
        const Process *child = tree_open(&opened, tree, *node);
        for (size_t i = 0; child && i < child->libraries.count; i++) {
            const char *path = child->libraries.items[i].path;
            if (map_get(&seen, path))
                continue;
            path = *ARRAY_PUSH(review->scratch, &files) = arena_strdup(review->scratch, path);
            *map_at(review->scratch, &seen, path) = review;
        }
        arena_free(&opened);
    }
    return files;
}

SearchPath library_path_shorten(Review *review)
{
    Strings files = files_of_children(review);
    return search_path_of_variable(review->arena, review->process, &files);
}
