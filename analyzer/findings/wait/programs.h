/* What the rules on other programs share. Claims live in the review's scratch arena. */
#pragma once

#include "findings/review.h"

/* False for a tool such as a compiler or a utility, whose inner workings its user cannot change. */
bool programs_has_own_findings(const Node *program);
/* Sets finding->program: of those that have findings of their own, the one with most of the claim.
 */
void programs_locate(Finding *finding, const Claim *claim);
/* "ptxas", "3 runs of ptxas", "4 multiprocessing workers" */
const char *programs_words(Arena *arena, const ProgramGroup *group);

/* A claim on what is left of the wait for each of wait->programs, by its index. Those of the other
 * relation are empty. */
Claim *programs_claims(Review *review, Phase relation);
/* Names the owner, and says how often it ran and for how long. */
void programs_say_runs(Arena *arena, Finding *finding, const ProgramGroup *group);
