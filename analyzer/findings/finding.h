/* A finding: one cause of a slow start, with its cost, its evidence and its cure. Its text lives in
 * the arena of whoever asked for it. */
#pragma once

#include "base/array.h"
#include "base/figure.h"
#include "model/moment.h"

typedef enum {
    FINDING_NONE,
#define FINDING(constant, rule, id, scope, traits) FINDING_##constant,
#include "findings/findings.def"
#undef FINDING
    FINDING_COUNT
} FindingId;

enum {
    BLAMES_LOADER = 1 /* ld.so's own work is what takes the time */
};

/* As in docs/findings.md; NULL for FINDING_NONE. */
const char *finding_name(FindingId id);
bool finding_blames_loader(FindingId id);

/* Who has to act. */
typedef enum {
    ACTOR_USER,
    ACTOR_BUILDER,
    ACTOR_SITE
} Actor;

typedef struct {
    const char *name;
    const char *value; /* NULL unsets the variable */
} Setting;

/* The part of a cure that a machine can apply, with no rebuild. Any of the lists may be empty. */
typedef struct {
    ARRAY(Setting) settings;
    const char *cache_variable; /* a further variable that names a cache directory, or NULL */
    const char *cache_place;    /* a lasting directory for the cache, as a shell word */
    const char *cache_parent;   /* the parent of `cache_place`: "$HOME/.cache", "$PWD" or a path */
    bool cache_per_host;        /* each host must expand that word for itself */
    bool fills_cache;           /* the saving shows only from the second run with these settings */
    Strings preread; /* files to read through before the start, or to copy to a local disk */
    Strings unused;  /* libraries that nothing binds to, for which an empty one could stand in */
    /* Where one cause has several cures: what the settings save, if it is less than the cost, and
     * what an image of the software saves, if one is a cure. Otherwise 0. */
    int64_t settings_ns, image_ns;
    bool is_for_server; /* the cost shows only on a node that has not cached the server's files */
} Remedy;

typedef struct {
    FindingId id;
    const char *cause;    /* the id of its entry in the table of known causes, or NULL */
    Owner owner;          /* see finding_owner() */
    const char *library;  /* the path of the library at fault, or NULL */
    int64_t cost_ns;      /* the wall time that the cure could save, or UNKNOWN */
    bool estimated;       /* whether cost_ns is an estimate */
    const char *summary;  /* what the time "went to", for a report's first sentence; may be NULL */
    bool after_startup;   /* most of the cost lies after start-up */
    const char *evidence; /* whole sentences */
    const char *advice;   /* whole sentences; NULL if no cure is known */
    const char *command;  /* a shell line or a flag to paste, or NULL */
    Actor actor;
    Remedy remedy;
    bool finished;         /* command_finish() has seen it */
    bool advised;          /* known_advise() has seen it */
    bool saves_nothing;    /* the cure only shows where the time really goes */
    int64_t wait_ns;       /* the part of cost_ns that lies within the wait */
    const char *where;     /* the user's own FILE:LINE that led there, or NULL */
    const char *others_in; /* the call in which other ranks waited meanwhile, or NULL */
    int64_t rank;          /* the rank that the other ranks waited for, if any */
    /* The longest moment that the finding took time from, or NULL. It lives as long as the wait. */
    const Moment *longest;
    /* The child or launcher that, with other processes of the same name, accounts for `program_ns`
     * of the cost; or NULL. */
    const struct Node *program;
    int64_t program_ns;
    /* Time that this cure would save too, but that the finding of that id has counted. */
    FindingId shared_with;
    int64_t shared_ns;
} Finding;

typedef ARRAY(Finding) Findings;

static inline bool remedy_is_empty(const Remedy *remedy)
{
    return !remedy->settings.count && !remedy->cache_variable && !remedy->preread.count &&
           !remedy->unused.count && !remedy->image_ns;
}

/* The owner that the rule named, or else the library at fault, if there is one. */
Owner finding_owner(const Finding *finding);
/* Adds a line to the command, after any that it has. */
void finding_add_command(Arena *arena, Finding *finding, const char *line);
/* Adds a sentence to the evidence or the advice, which may be NULL so far. */
__attribute__((format(printf, 3, 4))) void finding_say(Arena *arena, const char **text,
                                                       const char *format, ...);
/* Adds a setting to the remedy. command_finish() then writes the line that applies it. */
void finding_set_variable(Arena *arena, Finding *finding, const char *name, const char *value);
/* The same for a cache's directory. The shell expands `place`, which lies in `parent`. */
void finding_set_cache(Arena *arena, Finding *finding, const char *name, const char *parent,
                       const char *place);
