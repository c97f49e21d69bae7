/* Puts an entry's words and cure into a finding. Text lives in the arena. */
#pragma once

#include "findings/known/scene.h"

/* The words with their placeholders filled in. A sentence is left out if one of its own has no
 * value; NULL if none is left. */
const char *known_words(Arena *arena, Scene *scene, const char *words);
/* The scene must have the finding. */
void known_give(Arena *arena, Scene *scene, const Advice *advice, Finding *finding);
/* Attaches the table's advice, and the site's, to each finding that has not yet had it. Call it
 * before the findings' lines are written. `wait` may be NULL. */
void known_advise(Arena *arena, Findings *findings, const Wait *wait);
