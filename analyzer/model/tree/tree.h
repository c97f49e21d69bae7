/* The processes of one command, joined by parent and exec. A node is small, so that a tree of any
 * size fits in memory; tree_open() gives its Process. The arena owns everything. Times are on the
 * clock of the subject's host. */
#pragma once

#include "model/process/program.h"
#include "model/tree/lineage.h"
#include "model/tree/script.h"

/* How far a program got. */
typedef enum {
    PROGRESS_NONE,
    PROGRESS_CALL, /* of CUDA, or MPI_Init */
    PROGRESS_GPU_WORK
} Progress;

/* A call that started a child, or that learnt of its end. */
typedef struct {
    bool is_spawn;
    int64_t pid, start_ns, end_ns, wait_status;
    const char *program;    /* or NULL */
    const ScriptLine *line; /* or NULL */
} ChildEvent;

/* One program that one pid ran: from its fork or exec to its exec or exit. */
typedef struct Node {
    struct Node *parent;           /* the program that started this pid; NULL if unrecorded */
    struct Node *before, *after;   /* what the same pid ran before and after this, or NULL */
    ARRAY(struct Node *) children; /* the first program of each pid, in the order that they began */
    const char *name;              /* what people call it: "conda", "train.py", "ptxas" */
    const char *exe, *host, *command;
    int64_t pid, parent_pid, rank;
    int64_t start_ns, end_ns; /* an end that was not seen is taken from the parent */
    int64_t seen_ns;          /* its first stamp, which unlike its start is never an estimate */
    int64_t wait_status;      /* of the pid's last program; or UNKNOWN */
    int64_t shift_ns;   /* add it to a time of this node's own files; 0 on the subject's host */
    int64_t cpu_ns;     /* or UNKNOWN */
    int64_t startup_ns; /* its Process's */
    bool forked, complete, end_seen;
    bool called_main; /* a forked child calls main only if a constructor forked it */
    bool launched;    /* `firstcall run` started its pid */
    bool running;     /* it is still running, so its end is the time of the report */
    bool earlier;     /* of another run in the same directory */
    bool adopted;     /* its parent is only inferred from the time at which it began */
    bool is_peer;     /* one of ProcessTree.peers */
    bool after_sign;  /* it began too late to be the subject: see subject_before_sign() */
    bool is_interpreter, is_one_liner;
    Purpose purpose;
    ProgramKind kind;
    Progress progress;
    int64_t session, real_time_ns;
    const char *stopped;   /* its Process's */
    const char *exec_path; /* what it execed: NULL if nothing, "" if that is not known */
    /* The line of the bash script that forked this pid, and the line at which this node execed; or
     * NULL. */
    const ScriptLine *fork_line, *exec_line;
    ARRAY(ChildEvent) events;
    /* Two nodes may be joined by time only if they share one of these. Both are NULL within one
     * run. */
    const char *directory, *batch_id;
    const char *file;  /* NULL for a static program, which only its parent's file shows */
    size_t first_file; /* in the Source, of those with its pid */
    Process *process;  /* NULL until the wait has needed it */
} Node;

typedef ARRAY(Node *) Nodes;

typedef struct {
    const Source *source;
    Nodes nodes;  /* in the order that they began */
    Nodes by_pid; /* and then by host */
    Node *subject;
    Nodes peers;  /* other ranks of the subject's job, to which its wait may pass */
    bool partial; /* it leaves out a job's other ranks */
    ARRAY(const Trace *) launchers; /* the launchers' own files, which hold the samples */
    Strings damage;                 /* what is lost of the recording, as clauses: see damage.h */
} ProcessTree;

/* Adds the programs of one pid. They are kept only if `keep`, and may otherwise be freed. */
void tree_add(Arena *arena, ProcessTree *tree, const Processes *processes, size_t first_file,
              bool keep);
/* Joins the nodes, once all have been added. */
void tree_link(Arena *arena, ProcessTree *tree);
/* Makes the node the subject, and its host's clock the tree's. */
void tree_set_subject(ProcessTree *tree, Node *subject);

/* The node's Process: the one that it has, or else one that is read into `arena` and not kept. NULL
 * if it has no file, or the file has gone. */
Process *tree_open(Arena *arena, const ProcessTree *tree, const Node *node);
/* The program that this pid was running at that moment, or NULL. */
const Node *tree_find(const ProcessTree *tree, const char *host, int64_t pid, int64_t at_ns);
/* What this node's pid ran before it, or else its parent; NULL for a root. */
static inline Node *tree_above(const Node *node)
{
    return node->before ? node->before : node->parent;
}

const Node *tree_root(const Node *node);
/* The last program of the node's pid. */
const Node *tree_last(const Node *node);
/* Whether `ancestor` is the node, or lies above it. */
bool tree_descends(const Node *node, const Node *ancestor);

/* Whether it is the subject or a peer, or lies below one. */
bool tree_is_below_rank(const ProcessTree *tree, const Node *node);
/* A time that the nearest launcher above the node noted as a fact, on the tree's clock; or UNKNOWN.
 */
int64_t tree_launcher_time(const Node *node, const char *fact);
