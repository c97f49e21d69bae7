/* The processes and threads that the sampler follows: the command's first, and all that descend
 * from it. A process owns its memory and descriptors until watch_drop_ended(). */
#pragma once

#include "base/map.h"
#include "sampler/fetched.h"
#include "sampler/orphans.h"
#include "sampler/perf.h"
#include "sampler/python.h"

/* Running totals of a thread. */
typedef struct {
    int64_t cpu_ns, queue_ns, turns, system_ns, read_bytes, major_faults;
} Counters;

typedef struct Thread {
    struct Thread *next;
    pid_t tid, inner_tid; /* the second is what its own namespace calls it */
    ProcFile schedstat, stat, syscall, io;
    Perf perf;
    int64_t perf_round; /* in which it last got or gave up its ring */
    bool perf_refused, ended;
    uint64_t python_state;
    int64_t stack_until_cpu_ns; /* its last stack stands until it has used this much */

    Counters used;
    int64_t counted_faults;      /* major faults whose bytes are in its samples */
    int64_t looked_ns, noted_ns; /* its last look, and its last sample */
    int64_t cpus_noted_ns, unnoted_queue_ns;
    bool blocked;
    int64_t idle_ns;          /* how long it has been blocked, and has hardly run */
    int spins;                /* looks in a row that found it spinning at an OpenMP barrier */
    int refusals;             /* looks in a row at which `syscall` could not be read */
    int quiet_looks;          /* in a row, at which it had not run */
    int cpu;                  /* on which it last ran */
    int64_t system_excess_ns; /* how far its recent system time exceeds half its CPU time */
    struct ThreadLog *track;  /* in the recording; NULL until its first sample */
} Thread;

typedef struct WatchedProcess {
    pid_t pid, parent_pid, group;
    int64_t id, found_ns;
    int64_t pid_namespace; /* its inode; 0 for the launcher's */
    char name[16];
    uint64_t stack_start; /* which exec changes */
    const char *exe;
    clockid_t clock;
    int64_t used_ns; /* of CPU time */
    int64_t cpu_ns;  /* `used_ns` when all its threads were last looked at, or UNKNOWN */
    int64_t shared_bytes, shared_ns, next_search_ns;
    ProcFile statm;
    Thread *threads; /* the main one first */
    bool ended;
    AddressSpace space;
    Fetched fetched;
    Python python;
    Bash bash;
    Arena arena;
    Map descriptions;           /* of its pipes, sockets and locks */
    ARRAY(const char *) mounts; /* pairs of directory and file system */
    Strings hidden_values;      /* of its arguments: see name.h */
    bool has_read_values;
    struct {
        int descriptor;
        int64_t position;
    } positions[8]; /* of files that it may be reading */
} WatchedProcess;

enum {
    WATCH_MOST_PROCESSES = 1024,
    WATCH_MOST_THREADS = 8192,
    WATCH_MOST_RETRIES = 64,
    WATCH_FOREIGN_GROUPS = 64
};

typedef struct {
    Code *code;
    unsigned missing;
    size_t count, thread_count;
    WatchedProcess *processes[WATCH_MOST_PROCESSES];
    int64_t last_pid, searched_ns;
    int64_t machine_ready; /* threads running or ready to, less the sampler's own */
    /* Pids that the kernel had given out, but that were not yet in /proc. */
    struct {
        pid_t pid;
        int tries;
    } retries[WATCH_MOST_RETRIES];
    int load_descriptor;
    Orphans orphans;
    pid_t foreign_groups[WATCH_FOREIGN_GROUPS]; /* process groups that are someone else's */
    int64_t pid_namespace;
} Watch;

/* For a Watch whose `orphans` have been started. */
void watch_start(Watch *watch, Code *code, pid_t pid, int64_t now_ns);
/* Adds the threads and processes that have begun since the last call. */
void watch_search(Watch *watch, int64_t now_ns);
WatchedProcess *watch_find(const Watch *watch, int64_t pid);
/* The launcher's number for a pid or tid as `viewer` knows it; 0 if it is not followed. */
pid_t watch_outer_id(const Watch *watch, const WatchedProcess *viewer, pid_t id);
/* Forgets what held only for the program that it ran before an exec. */
void watch_forget_program(WatchedProcess *process);
void watch_close_thread(Thread *thread);
void watch_drop_ended(Watch *watch);
/* Closes the files of code that no live process has mapped. See code_close(). */
void watch_close_code(const Watch *watch);
void watch_stop(Watch *watch);
