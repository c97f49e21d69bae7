/* What the rules about Python share. Lists live in the review's scratch arena, and text in its own.
 */
#pragma once

#include "base/map.h"
#include "findings/review.h"

typedef ARRAY(const Moment *) MomentList;

/* The time that a rule has staked for one package, directory or framework. */
typedef struct {
    const char *name;
    Claim claim;
    const Process *process; /* the first that it was staked in */
    int64_t count;
    const Span *counted; /* the last that was added to `count` */
} Account;

typedef struct {
    ARRAY(Account *) all;
    Map by_name;
} Accounts;

/* The wait's moments and those after it; none if no process on its path ran Python. */
MomentList python_moments(Review *review);
/* What the process was doing, even if it had no CPU just then: a cure spares that time too. */
Phase python_phase_at(const Moment *moment);
/* The import that a moment lies in, or NULL. */
const Import *python_import_at(const Moment *moment);
/* The outermost span of a framework that a moment lies in, in its own process or in one that waits
 * for it; or NULL. Sets `*process` to that span's. */
const Span *python_framework_at(const Moment *moment, const Process **process);

Account *accounts_get(Review *review, Accounts *accounts, const char *name, const Process *process);
void account_count(Account *account, const Span *span);
/* The largest claim first. */
void accounts_sort(Accounts *accounts);

/* Whether a directory is likely to be gone when the job ends. */
bool python_is_temporary(const char *path, uint32_t filesystem);
/* A name for the process's environment: its Python and, if `package` is not NULL, that package's
 * version. Caches that are keyed by path or name alone must not be shared between environments. */
const char *python_environment_name(Arena *arena, const Process *process, const char *package);

typedef struct {
    const char *variable;
    const char *name;   /* of the new directory, as shell text */
    const char *failed; /* the directory that did not serve, or NULL */
    bool may_be_empty;  /* an empty value is as good as none */
} CacheMove;

/* Sets a cache's variable to a lasting directory. The line checks that it can write there. */
void python_move_cache(Review *review, Finding *finding, const Process *process, CacheMove move);
/* For a cache that need not move: names its variable, so that `try` can point it at a temporary
 * directory. */
void python_keep_cache(Finding *finding, const char *variable);
