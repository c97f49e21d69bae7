/* A comparison: the verdict, whether ld.so is to blame, where the difference went, and what else
 * differs. */
#pragma once

#include "document/document.h"
#include "repeat/account.h"

void view_comparison(Document *document, const Account *account);

/* Its parts, in the other compare_*.c files. `try` uses the first seven too. */

/* "350 to 380 ms", or "" if there is no interval. */
const char *view_interval(Arena *arena, Estimate estimate);
/* Whether a reader who took `a_ns` from `b_ns`, as they are printed, would get `delta_ns`. */
bool view_adds_up(int64_t a_ns, int64_t b_ns, int64_t delta_ns);
/* Sets NAME_ns, NAME_low_ns and NAME_high_ns. */
void view_estimate(Arena *arena, json_t *object, const char *name, Estimate estimate);
/* Adds a note on the side's runs, and its object under `key`. */
void view_side(Document *document, const char *key, const char *name, const Side *side);
/* These three add a block for each sentence, and add to the `notes` or `warnings` key.
 * view_side_notes() says what the side's recordings lack. A note that also applies to `other`,
 * which may be NULL, is printed under the name `both`, or left out if `both` is NULL. */
void view_side_notes(Document *document, const char *name, const Side *side, const Side *other,
                     const char *both);
void view_notes(Document *document, Priority priority, const Strings *notes);
void view_warnings(Document *document, const Strings *warnings);
/* One note that says what A and B are. */
void view_sides_briefly(Document *document, const Side *a, const Side *b);
/* The stages of the side's typical run, under a heading. */
void view_side_stages(Document *document, const char *name, const Side *side);
void view_compared_phases(Document *document, const Comparison *comparison);
/* Adds a table only where it names an owner that the table of phases does not. */
void view_compared_owners(Document *document, const Comparison *comparison);
/* What samples show of a program that the shim cannot enter. */
void view_sampled_side(Document *document, const char *name, const Side *side);
/* The Python package that explains most, and how it differs between the sides. */
void view_slower_package(Document *document, const Account *account);
void view_compared_packages(Document *document, const Account *account);
/* "+313 ms", with "~" before it if it is partly estimated. */
const char *view_delta(Arena *arena, const Contrast *cause);
void view_differences(Document *document, const Differences *differences);
