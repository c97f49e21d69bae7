/* Chooses the installed software that a start loaded from shared storage: whole folders, which the
 * image will cover. Software is told from the user's own files by how its folders are laid out. The
 * arena owns the lists, whose paths are absolute and without links. */
#pragma once

#include "image/used.h"

typedef struct {
    Strings chosen;   /* sorted, and none within another */
    Strings own;      /* the user's folders, which stay real wherever they lie */
    Strings left_out; /* folders on shared storage that code came from, and that are not chosen */
    int64_t shared_library_path_count; /* directories of LD_LIBRARY_PATH on shared storage */
} Trees;

/* `with` is taken wherever it lies, and `without` counts as the user's own. */
Trees trees_choose(Arena *arena, const Used *used, const Strings *with, const Strings *without);
