/* A stretch of moments, added up by phase and owner. Every figure of where time went is one of
 * these. The arena owns the lists; their texts are the moments' own. */
#pragma once

#include "model/moment.h"

struct Sampled;

typedef struct Share {
    Phase phase;
    Owner owner;
    int64_t ns;
    int64_t estimated_ns, queued_ns; /* parts of `ns`; see Moment */
    int64_t cpu_ns, major_faults;    /* UNKNOWN unless spans give them for nearly all of it */
    /* The share's breakdown, largest first: the phases and owners within another program, or what
     * samples saw within a span. The parts add up to at most `ns`. */
    struct Tally *parts; /* or NULL */
} Share;

typedef ARRAY(Share) Shares;

/* Both lists are sorted, largest first, and each adds up to total_ns. */
typedef struct Tally {
    int64_t total_ns, queued_ns, unexplained_ns;
    Shares shares; /* by phase and owner */
    Shares phases; /* by phase alone; the owner is the one with most of it, if there is one */
} Tally;

/* Of the parts of the moments that lie between two times. */
Tally tally_between(Arena *arena, const Moments *moments, int64_t start_ns, int64_t end_ns);
/* Of all the moments, with each share broken down into its parts. `sampled` may be NULL. */
Tally tally_in_depth(Arena *arena, const Moments *moments, struct Sampled *sampled);
/* Of one process by itself, as its spans have it, between two times on its own clock. */
Tally tally_of_process(Arena *arena, const struct Process *process, int64_t start_ns,
                       int64_t end_ns);

int64_t tally_phase_ns(const Tally *tally, Phase phase);
/* The sum over the phases with any of these traits. */
int64_t tally_trait_ns(const Tally *tally, unsigned traits);

/* The path of the library that owns the share, or NULL. */
static inline const char *share_library(const Share *share)
{
    return share->owner.kind == OWNER_LIBRARY ? share->owner.library : NULL;
}

/* Whether its time has no owner that a person could act on. */
static inline bool share_is_unexplained(const Share *share)
{
    return phase_is(share->phase, TRAIT_OPEN) ||
           (phase_is_sampled(share->phase) && share->owner.kind == OWNER_NONE);
}

/* A library's part of a tally. */
typedef struct {
    int64_t ns, estimated_ns;
    int64_t phase_ns[PHASE_COUNT];
    bool estimated[PHASE_COUNT];
} LibraryTally;

/* One for each of the process's libraries, by its index. */
LibraryTally *tally_by_library(Arena *arena, const Tally *tally, const struct Process *process);
/* What a job keeps of each of up to 100,000 ranks, at a fraction of the cost of tally_between(). Of
 * owners, the shares tell only Python packages apart. The parts of the subject's libraries are
 * added to `libraries`, by index, unless that is NULL. No moment may be another rank's. */
Tally tally_of_rank(Arena *arena, const Moments *moments, int64_t start_ns, int64_t end_ns,
                    LibraryTally *libraries);
