/* What is lost of a recording. A file that is cut within a record fails to decode there. A file
 * that could no longer be written, as at a quota, shows the loss only by ending before its process
 * did. */
#pragma once

#include "model/tree/tree.h"

/* Whether the node's file leaves out the end of its life. The node must have its Process. */
bool damage_hides_end(const Node *node);
/* Fills in tree->damage, in the arena. `problems` are those of the files that were read. */
void damage_find(Arena *arena, ProcessTree *tree, const Strings *problems);
