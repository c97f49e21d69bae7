/* Whether a saving is worth asking someone to link again. */
#pragma once

#include "findings/baselines.h"
#include "model/wait/wait.h"

static inline bool relinking_pays(const Wait *wait, int64_t saved_ns)
{
    return saved_ns >= figure_share(wait->total_ns, LEAST_RELINK_PERCENT, 100);
}
