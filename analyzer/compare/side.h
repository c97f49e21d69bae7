/* One side of a comparison: its runs, each reduced to the few figures that are compared, and one of
 * them in full. firstcall's own time is left out. The arena owns everything, and a Timing points
 * into no Process, so a run can be freed as soon as it has been added. */
#pragma once

#include "compare/parts.h"
#include "compare/statistics.h"
#include "load/run.h"

typedef enum {
    MEASURE_WAIT,    /* the figure that the verdict is about */
    MEASURE_STARTUP, /* of the subject alone, as Process.startup has it */
    MEASURE_AFTER,   /* from the end of the wait to that of the run, unless that was stopped */
    MEASURE_OWN,
    MEASURE_OTHER_LOADERS, /* ld.so in the other programs of the wait */
    MEASURE_CONTEXT,
    MEASURE_MAJOR_FAULTS,
    MEASURE_WALL, /* these three are of the whole run */
    MEASURE_USER,
    MEASURE_SYSTEM,
    MEASURE_COUNT
} Measure;

typedef struct {
    const char *path, *exe, *host;
    Mode mode;
    Ending ending;        /* of the subject's own start-up */
    EndKind end;          /* of the wait */
    SteadySign sign;      /* of the steady work that ends the wait */
    bool exe_is_doubtful; /* the subject may have begun only after the wait had ended */
    bool sampled;
    bool imports_unseen; /* the subject is Python, and its imports were not recorded */
    int64_t measures[MEASURE_COUNT];
    Parts parts, eager_parts;
    Parts run_parts; /* of the wait and the rest of the run */
    Eager eager;     /* without its shares */
} Timing;

typedef struct {
    Window window;         /* with which the runs are read */
    ARRAY(Timing) timings; /* in the order that they ran */
    Strings failures;      /* for each run that was left out, why: "exited with status 1" */
    Run typical;           /* the run nearest the median, once side_load_typical() has read it */
    bool counts_whole_run; /* see ends.h */
    bool stopped;          /* firstcall ended its runs after start-up */
    /* Of a side that firstcall ran itself: */
    const char *line;
    Strings settings; /* NAME=value */
    bool interleaved; /* with the other side, a run of each in every round */
    bool made_cold;   /* its files were evicted before each run, and that worked */
    bool fresh_jit_cache;
} Side;

/* Adds the run's wait. */
void side_add(Arena *arena, Side *side, const Run *run);
/* Reads stored recordings. A directory that holds nothing but whole recordings stands for them. */
bool side_load(Arena *arena, const Strings *paths, Window window, Side *side, Error *error);
bool side_load_typical(Arena *arena, Side *side, Error *error);
/* Reads a recording with the side's window. */
bool side_read(Arena *arena, const Side *side, const char *path, Run *run, Error *error);
/* Reads one of the side's runs again in full, with the facts of its ELF files. */
bool side_load_run(Arena *arena, const Side *side, const Timing *timing, Run *run, Error *error);

/* The known values of a measure, in the order of the runs. */
Series side_series(Arena *arena, const Side *side, Measure measure);
Estimate side_median(const Side *side, Measure measure);
/* The wait status of the command, or else of its subject; 0 if neither is known to have failed. */
int side_wait_status(const Run *run);
