/* The model of a parallel job: its ranks, and how start-up is spread over them. Only durations are
 * compared between hosts, never their clocks. The arena owns everything. */
#pragma once

#include "job/roster.h"
#include "job/selection.h"
#include "job/spread.h"
#include "store/source.h"

enum {
    JOB_MOST_VARIANTS = 100,
    /* A rank counts as far behind if it exceeds both of these. The percentage is of the other
     * ranks' own time. */
    JOB_LEAST_BEHIND_NS = 100 * MILLISECOND,
    JOB_LEAST_BEHIND_PERCENT = 25
};

typedef struct {
    const Summary *summary;
    int64_t number;
    size_t host;       /* in Job.hosts */
    bool ready;        /* it got through its start, so it counts in the spreads */
    const char *stuck; /* where, if it is stuck or was killed while starting */
    bool shares_gpu;
    /* What it spent beyond the median rank, phase by phase, and where most of that went. */
    int64_t excess_ns;
    Phase slow_phase;
    const char *slow_library; /* NULL unless one library has most of it */
    const char *slow_package; /* the same */
    bool ends_otherwise;      /* it shows steady work where most ranks show none, or the reverse */
    bool straggler;
    bool late; /* it came late to the rendezvous, or has not come yet */
} Rank;

typedef ARRAY(int64_t) RankNumbers; /* ascending */

typedef struct {
    const char *name;
    size_t rank_count, behind_count; /* stragglers and late ranks */
    const char *node_name;           /* Slurm's, or NULL */
    Spread wait;
} Host;

/* A library by its path, or a call or a package by its name, over the ranks that have it. */
typedef struct {
    const char *name;
    size_t rank_count;
    Phase phase; /* with most of a library's time, on the rank where it took longest */
    Spread time;
} JobCost;

typedef ARRAY(JobCost) JobCosts; /* by median, largest first */

/* The rendezvous that held the job up most. */
typedef struct {
    Rendezvous kind;
    const char *call;   /* NULL if none did */
    bool open;          /* the ranks that arrived are still in the call */
    RankNumbers late;   /* missing ranks too, if it is open */
    const Rank *last;   /* the latest of those that were recorded, or NULL */
    const Rank *waiter; /* of those on time, the one that waited least */
    int64_t late_ns;    /* how much longer `waiter` was in the call than `last`; UNKNOWN if open */
} Lateness;

typedef struct {
    const char *where;
    int blame; /* 2 with the last of the late ranks, 1 with others, 0 if none is known to be late */
    RankNumbers ranks;
} Stuck;

/* Ranks whose libraries differ from those of most ranks in the same way. */
typedef struct {
    RankNumbers ranks;
    LibraryList extra, lacking;
} Variant;

typedef struct {
    size_t host;
    GpuSeen seen;
    RankNumbers ranks; /* none if it was visible and idle */
} Gpu;

typedef struct {
    Directory totals;
    const char *filesystem; /* that of a library found in it; NULL if none was */
    bool remote;
} JobDirectory;

typedef struct {
    const char *exe;
    int64_t count;
} Helper;

typedef struct Job {
    const Source *source;
    const char *id, *launcher, *exe; /* the first two may be NULL */
    int64_t size;                    /* as the launcher gave it, or UNKNOWN */
    const char *sample;              /* the ranks that were to be recorded, or NULL for all */
    ARRAY(Rank) ranks;               /* ascending; never empty */
    size_t ready_count, stuck_count, running_count, straggler_count;
    RankNumbers missing;
    RankNumbers failed; /* ranks that failed by themselves, and not by the launcher's signal */
    ARRAY(Stuck) stuck; /* the likeliest cause first: not waiting, and the smallest group */
    ARRAY(Host) hosts;  /* by name */

    /* Over the waits of the ranks that are ready. `later` is set-up work after the wait. */
    Spread wait, phases[PHASE_COUNT], later[PHASE_COUNT];
    bool estimated[PHASE_COUNT]; /* partly, on some rank */
    int64_t usual_scripts_ns;    /* the median of Summary.scripts_ns */
    JobCosts libraries, packages, calls;
    const Rank *last_in[RENDEZVOUS_COUNT]; /* the rank that was in each most briefly, or NULL */
    Lateness lateness;
    ARRAY(const Rank *) slowest; /* the ready ranks: late ones, stragglers, then the rest by time */
    const Rank *pace_setter;     /* the one that the job waited for, or still waits for */
    const Rank *median;          /* the pace setter if no rank is ready */

    ARRAY(Variant) variants; /* the largest JOB_MOST_VARIANTS */
    size_t variant_count;
    ARRAY(Gpu) gpus; /* by host */
    int64_t failed_probes, failed_ns;
    int64_t probes_per_second;       /* over the median wait, if the ranks began together */
    ARRAY(JobDirectory) directories; /* most probed first */
    ARRAY(Helper) helpers;           /* recorded beside the ranks, and left out */
    Strings notes;
} Job;

/* Of the ranks whose waits have been measured. NULL if the selection leaves no rank with an
 * undamaged file. */
Job *job_build(Arena *arena, const Source *source, const Roster *roster,
               const Selection *selection);
/* Counts the processes that surround the job. */
void job_find_helpers(Arena *arena, Job *job, const Summaries *all, const Rosters *rosters);
/* "rank 3", "ranks 0-3, 7", cut short after a few ranges. */
const char *job_rank_words(Arena *arena, const RankNumbers *ranks);
const Rank *job_rank_numbered(const Job *job, int64_t number);
/* How long the rank was in that rendezvous only because others had not come yet. */
int64_t job_waited_ns(const Job *job, const Rank *rank, Rendezvous kind);
/* The median of summary_own_ns(). */
int64_t job_usual_ns(const Job *job, Phase phase);
/* How far above the median rank it is in each phase. They add up to its excess_ns. */
void job_excess_by_phase(const Job *job, const Rank *rank, int64_t over_ns[PHASE_COUNT]);
/* A few other ranks that the pace setter may have waited for; none if no rank waited. */
Summaries job_peers(Arena *arena, const Job *job);
const JobCost *job_find_cost(const JobCosts *costs, const char *name);

/* The steps of job_build(), one file each, in the order that they run. */
void job_find_lateness(Arena *arena, Job *job);
void job_find_spreads(Arena *arena, Job *job);
void job_find_variants(Arena *arena, Job *job);
void job_find_gpus(Arena *arena, Job *job);
void job_find_probes(Arena *arena, Job *job);
void job_find_slowest(Arena *arena, Job *job);
