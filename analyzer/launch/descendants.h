/* Every process below this one, found through /proc. */
#pragma once

#include <sys/types.h>

#include "base/array.h"
#include "base/figure.h"

/* From SIGTERM to SIGKILL: mpirun and srun need a few seconds to take down their ranks on other
 * nodes. */
#define DESCENDANTS_GRACE_NS (10 * SECOND)

typedef struct {
    pid_t pid;
    pid_t entry, parent_entry; /* as /proc numbers them */
    const char *name;          /* the kernel's, of at most 15 bytes */
    bool has_ended;            /* it is a zombie */
} Descendant;

typedef ARRAY(Descendant) Descendants;

/* Parents come before their children. */
Descendants descendants_list(Arena *arena);
/* Signals all but `spared`, and returns how many that was. */
size_t descendants_signal(int signal, pid_t spared);
