#include "findings/process/library_path.h"

#include "base/map.h"

/* The files that the subject and the programs below it loaded, each once, other than the reviewed
 * process's own. */
static Strings files_of_others(Review *review)
{
    Strings files = {0};
    Map seen = {0};
    const ProcessTree *tree = review->wait->tree;
    ARRAY_EACH (node, &tree->nodes) {
        if (*node == review->node || ((*node)->forked && *node != tree->subject) ||
            !tree_descends(*node, tree->subject))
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
    Strings files = files_of_others(review);
    return search_path_of_variable(review->arena, review->process, &files);
}
