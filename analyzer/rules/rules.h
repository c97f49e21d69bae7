/* The rules that turn a recorded process into findings, one file each. A rule reads the model and
 * never a file, and takes its cost from the review's ledger. Findings live in the arena. */
#pragma once

#include "rules/review.h"

typedef void Rule(Review *review);

#define RULE(name) Rule rule_##name;
#include "rules/rules.def"
#undef RULE

/* Every rule's findings, costliest first. */
Findings rules_apply(Arena *arena, const Process *process);
/* The same for a review that may already hold findings, which keep their time. */
Findings rules_finish(Review *review);
