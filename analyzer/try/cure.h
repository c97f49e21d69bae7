/* A change that needs no rebuild, taken from the findings, and what came of trying it. The arena
 * owns everything. */
#pragma once

#include "findings/finding.h"
#include "repeat/benchmark.h"

/* In the order in which they are applied together. */
typedef enum {
    CURE_VARIABLES,
    CURE_PREREAD,
    CURE_STAGE,
    CURE_STAND_IN,
    CURE_IMAGE,
    CURE_KIND_COUNT
} CureKind;

/* Entries that a cure adds to a list of paths. The lists are what the trial uses. The texts are
 * shell words that give the same entries once the cure's steps have run. */
typedef struct {
    Strings first, last;
    const char *first_text, *last_text;
} Additions;

typedef struct {
    CureKind kind;
    const char *key;   /* the same for this cure in any run */
    FindingId finding; /* the costliest that it cures; FINDING_NONE for several cures together */
    const char *library, *evidence;
    Remedy remedy;
    int64_t predicted_ns;
    int64_t shared_ns; /* the part of predicted_ns that another cure would save too */
    bool whole_run;    /* it saves time after start-up, so the whole run is timed */
    /* Only the first run had the finding, so its files must be evicted, or its cache emptied. */
    bool needs_cold;
    int64_t cold_ns; /* the first run's wait, if only that run can show the cost: see server.h */

    /* Set by cure_prepare(). */
    const char *description; /* "unset LD_BIND_NOW" */
    const char *directory;   /* of its cache, copies or stand-ins */
    /* `directory`, if it is outside the scratch directory; else NULL. */
    const char *outside_scratch;
    Strings steps;             /* shell lines that make those files, and export nothing */
    Additions search, preload; /* to LD_LIBRARY_PATH and LD_PRELOAD */
    int64_t preparation_ns;    /* to read or copy its files, or UNKNOWN */
    const char *script;        /* of an image, and the word of the command that it precedes */
    size_t script_at;
    /* Set by cure_write_lines(). */
    Strings rerun; /* lines that run the command with the cure, and affect nothing else */

    const char *rejected; /* why it was not measured, or NULL */
    Judgement verdict;    /* cured against as it is */
    Estimate saved;
    int64_t lookups_saved;     /* of a cure for a file server, on each node; else 0 */
    const Side *as_is, *cured; /* NULL if it was rejected */
} Cure;

typedef ARRAY(Cure) Cures;

/* The id of the cure's finding, or "together". */
const char *cure_name(const Cure *cure);
/* Whether a finding has a cure that these runs could measure. */
bool cure_exists(const Finding *finding, bool runs_are_whole);
/* A run's findings, with the time that it waited for a CPU left in the work that had to wait: a
 * cure for that work saves both. The files of its subject must have been attached. */
Findings cures_review(Arena *arena, const Run *run);
/* Findings with the same remedy give one cure, and their costs add up. */
Cures cures_from(Arena *arena, const Findings *findings, bool runs_are_whole);
Cure *cures_find(const Cures *cures, const char *key);

static inline bool cure_worked(const Cure *cure)
{
    return cure->verdict == VERDICT_FASTER;
}

/* The command keeps this cache as it is, and its first run filled it. */
static inline bool cure_is_in_place(const Cure *cure)
{
    return cure->needs_cold && cure->kind == CURE_VARIABLES;
}

/* In prepare.c. Makes the files that the cure needs in the session's scratch directory, or sets
 * `rejected`. `command` has its typical run. False if the cure makes no sense on this machine. */
bool cure_prepare(const Session *session, const Benchmark *command, Cure *cure);
void cure_apply(const Session *session, const Cure *cure, Benchmark *benchmark);

/* In lines.c. Sets the lines of `result` to those that apply all the `parts` to the command. */
void cure_write_lines(Arena *arena, const Cures *parts, const Benchmark *command, Cure *result);

/* In check.c. Why a run with the cure did not do what the cure means to, or NULL. `whole` says that
 * both runs went to their end. */
const char *cure_check(Arena *arena, const Cure *cure, const Run *as_is, const Run *cured,
                       bool whole);
