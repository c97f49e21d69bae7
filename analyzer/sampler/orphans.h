/* A daemon may lose its parent before the sampler has seen either. It is then the child of the
 * launcher or of one of the launcher's ancestors, and its environment shows which run it belongs
 * to. */
#pragma once

#include <sys/types.h>

#include "base/array.h"
#include "base/figure.h"

enum {
    ORPHANS_MOST_ADOPTERS = 32
};

typedef struct {
    char id[64];  /* of the run, which every process of the command has */
    int64_t rank; /* the launcher's own, or UNKNOWN */
    pid_t adopters[ORPHANS_MOST_ADOPTERS];
} Orphans;

/* `environment` is the command's. */
void orphans_start(Orphans *orphans, const Strings *environment);
bool orphans_may_be_child_of(const Orphans *orphans, int64_t parent_pid);
bool orphans_is_ours(const Orphans *orphans, pid_t pid);
