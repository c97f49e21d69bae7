/* How often the sampler looks, where it runs, and when it writes, so that it stays cheap and small.
 */
#pragma once

#include "sampler/look.h"

typedef struct {
    int64_t start_ns, written_ns;
    int64_t usual_cost_ns;   /* of a round */
    int64_t no_spare_cpu_ns; /* when the machine last had no idle CPU */
    int64_t judged_ns, judged_used_ns;
    int64_t ran_ns, used_ns; /* when any thread last ran, and their CPU time by then */
    bool is_full;            /* the command itself uses nearly all of its CPUs */
    cpu_set_t allowed;
} Pace;

/* These two set looker->period_ns. They are for the sampler's own thread. */
void pace_start(Pace *pace, Looker *looker, int64_t now_ns);
void pace_round(Pace *pace, Looker *looker, int64_t cost_ns, int64_t now_ns);
/* When to begin the next round. */
int64_t pace_next_ns(const Looker *looker, int64_t now_ns);
/* `will_be_killed` if the launcher expects to be killed. */
bool pace_is_time_to_write(Pace *pace, const Looker *looker, bool will_be_killed, int64_t now_ns);
