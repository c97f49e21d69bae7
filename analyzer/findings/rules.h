/* The rules that turn a recorded process into findings, one file each. A rule reads the model and
 * never a file, and takes its cost from the review's ledger. Findings live in the arena. */
#pragma once

#include "findings/review.h"

typedef void Rule(Review *review);

#define FINDING(constant, rule, id, scope, traits) DECLARE_##scope(rule_##rule)
#define DECLARE_PROCESS(name) Rule name;
#define DECLARE_WAIT(name) Rule name;
#define DECLARE_JOB(name)
#define DECLARE_STATIC(name)
#include "findings/findings.def"
#undef FINDING

/* child-process again, after every other rule: what a child's own findings have left. */
Rule rule_child_process_rest;

/* Every rule's findings, costliest first. */
Findings rules_apply(Arena *arena, const Wait *wait);
/* The same for a review that may already hold findings, which keep their time. */
Findings rules_finish(Review *review);
