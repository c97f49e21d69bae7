/* What an entry is tested against: a moment of the wait, or a finding and its longest moment. This
 * gives each property of properties.def its values there. Nothing is kept but in the Matcher's
 * arena. */
#pragma once

#include "findings/known/table.h"
#include "model/wait/wait.h"
#include "recording/samples.h"

enum {
    SCENE_MOST_STACKS = 4
};

/* What the scenes of one review share. `wait` is NULL where there is none, as for `inspect`. */
typedef struct {
    Arena *scratch;
    const Wait *wait;
    struct Remembered *remembered; /* NULL at first */
} Matcher;

typedef struct {
    Matcher *matcher;
    const Moment *moment;   /* or NULL */
    const Finding *finding; /* or NULL */
    /* Found when first needed: the moment's stack, then those of the processes that wait for it. */
    bool has_stacks;
    const SampledStack *stacks[SCENE_MOST_STACKS];
} Scene;

bool scene_passes(Scene *scene, const Test *test);
/* The property's first value, or NULL. */
const char *scene_value(Scene *scene, Property property);
/* The outermost frame that fits a `function` or `code` of the test's `when`, or NULL. */
const SampledStack *scene_entry_frame(Scene *scene, const Test *test);
