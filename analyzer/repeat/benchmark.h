/* A command that is run again and again, and what its runs have shown. The session's arena owns
 * everything. */
#pragma once

#include "compare/side.h"
#include "repeat/printed.h"
#include "repeat/reaper.h"

/* What the first run reached. A later run that falls short of it has failed. */
typedef struct {
    const char *exe; /* NULL before the first run */
    Ending ending;
    int64_t startup_ns; /* the latest wait */
} Reference;

typedef struct {
    const char *name;   /* in messages: "A" */
    const char *folder; /* of its recordings, below the session's */
    Strings arguments, environment;
    Strings evicted, preread; /* before each run, in that order */
    bool fresh_jit_cache;     /* for each run */
    const char *fresh_cache;  /* another variable that names an empty directory in each run */
    bool any_status;          /* the exit status of its first run is the right one, even if not 0 */
    bool times_whole_run;     /* and not only its start-up */
    bool notes_lines;         /* in `printed` */

    int expected_status;
    Reference reference;
    size_t attempts;
    int64_t attempt_ns; /* how long the latest took, with all that firstcall did for it */
    Series preread_ns, blocks_read;
    Printed printed;
    Side side;
} Benchmark;

typedef enum {
    ATTEMPT_COUNTED,
    ATTEMPT_FAILED, /* the command failed; the error says how */
    ATTEMPT_OUT_OF_TIME,
    ATTEMPT_ABORTED /* by an interrupt, or by trouble that the error names */
} Attempt;

/* The words of a command as the output may show them. */
Strings benchmark_shown(Arena *arena, const Strings *words);
/* From words, of which the first may be NAME=value. */
bool benchmark_from_words(Arena *arena, Strings words, Benchmark *benchmark, Error *error);
/* From one line as a shell reads it. Only a line that needs a shell is run by one. */
bool benchmark_from_line(Arena *arena, const char *line, Benchmark *benchmark, Error *error);

/* A first run, which is not added to the side, and which sets the reference for later runs. `first`
 * is its recording, in `arena`. */
Attempt benchmark_warm_up(const Session *session, Benchmark *benchmark, Arena *arena, Run *first,
                          Error *error);
/* Runs the command once, and adds a timing or a failure to the side. */
Attempt benchmark_run(const Session *session, Benchmark *benchmark, Error *error);
/* Loads the side's typical run, and says what went wrong with --cold. */
bool benchmark_finish(const Session *session, Benchmark *benchmark, Strings *warnings,
                      Error *error);
