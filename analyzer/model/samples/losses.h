/* What the sampler was refused, and which setting would give it. */
#pragma once

#include "model/tree/tree.h"

/* Adds whole sentences, which live in the arena. */
void sampled_describe_losses(Arena *arena, const ProcessTree *tree, Strings *notes);
/* Adds a sentence for a container runtime below which nothing was recorded. */
void sampled_describe_containers(Arena *arena, const ProcessTree *tree, Strings *notes);
