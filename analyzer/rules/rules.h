/* The rules that turn a recorded process into findings, one file each. A rule reads the model and
 * never a file, and stays silent about trifles. Findings live in the arena. */
#pragma once

#include "model/process.h"
#include "rules/finding.h"

typedef void Rule(Arena *arena, const Process *process, Findings *findings);

#define RULE(name) Rule rule_##name;
#include "rules/rules.def"
#undef RULE

/* Every rule's findings, costliest first. */
Findings rules_apply(Arena *arena, const Process *process);

/* For rules: whether a cost is worth a finding, and a new finding to fill in. */
bool rule_matters(const Process *process, int64_t cost_ns);
Finding *rule_add(Arena *arena, Findings *findings, const char *id, const Library *library,
                  int64_t cost_ns);
