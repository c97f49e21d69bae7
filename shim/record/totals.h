/* Running totals for each entry point that the program has called, and their writing. Counts live
 * in each Thread; what is shared lives in a Usage, which is never freed. */
#pragma once

#include "record/thread.h"

typedef struct Usage {
    const Entry *entry;
    int64_t first_ns;        /* + 1; 0 while unknown */
    int64_t longest_written; /* of its spans */
    uint64_t count_written;  /* when its totals were last written */
    uint32_t spans_written;
    uint16_t id;
    uint8_t role;
    bool announced, called;
    bool waits; /* it returns only when earlier launches have finished */
} Usage;

/* Enters the recorder to give the hook its Usage and the thread its Thread, and to end stale spans.
 * NULL if the call must go unrecorded. */
Thread *totals_prepare(Call *call, Role role);

static inline Tally *tally_of(Thread *thread, const Usage *usage)
{
    return &thread->tallies[usage->id];
}

/* True for just one call of each entry point. */
static inline bool usage_claim_first(Usage *usage)
{
    return !usage->called && !__atomic_exchange_n(&usage->called, true, __ATOMIC_RELAXED);
}

/* Adds a call's time: as the first call's, or to the later ones'. */
static inline void tally_time(Thread *thread, Usage *usage, bool first, int64_t duration_ns)
{
    uint64_t *totals = tally_of(thread, usage)->totals;
    uint64_t ns = duration_ns > 0 ? (uint64_t)duration_ns : 0;
    if (first) {
        usage->first_ns = (int64_t)ns + 1;
        return;
    }
    totals[CALLS_TIMED]++;
    totals[CALLS_TIMED_NS] += ns;
    if (ns > totals[CALLS_LONGEST_NS])
        totals[CALLS_LONGEST_NS] = ns;
}

/* Whether a call that has just ended deserves a span because of its time. */
bool usage_is_slow_call(const Usage *usage, int64_t duration_ns);
/* Totals are written at doubling intervals, so that a killed process leaves recent ones. */
bool totals_are_due(int64_t now_ns);

/* The rest need the recorder's lock. */

/* Gives a Usage to a hook whose calls are not counted. NULL if there are too many. */
Usage *totals_usage(Hook *hook, Role role);
/* Makes sure that the file names the entry point, and returns its id. */
uint32_t usage_announce(Usage *usage);
void usage_note_span(Usage *usage, int64_t duration_ns);
uint64_t totals_driver_launches(void);
void totals_write(Thread *thread);
void totals_forget(void);
