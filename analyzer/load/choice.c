#include "load/choice.h"

#include <sys/utsname.h>

#include "base/keyed.h"
#include "base/text.h"

/* Runs in one directory and one batch job are attempts at the same job, and the last one counts. A
 * program in the same directory that is in no batch job may be the one that submitted them, and so
 * is no job of its own. */
bool choice_is_tree(const Rosters *rosters)
{
    Arena scratch = {0};
    Map recordings = {0}, with_ranks = {0};
    ARRAY_EACH (roster, rosters)
        if (roster->ranks.items[0]->place.launcher)
            *map_at(&scratch, &with_ranks, roster->ranks.items[0]->node.directory) = roster;
    ARRAY_EACH (roster, rosters) {
        const Summary *first = roster->ranks.items[0];
        const char *batch = first->place.batch_id;
        if (batch || first->place.launcher || !map_get(&with_ranks, first->node.directory))
            keyed_index(&scratch, &recordings,
                        arena_printf(&scratch, "%s/%s", batch ? batch : "", first->node.directory));
    }
    arena_free(&scratch);
    return recordings.count > 1;
}

const Summary *choice_own_launch(const Summaries *summaries, int64_t launch_pid)
{
    const Summary *own = NULL;
    struct utsname system = {0};
    if (!launch_pid || uname(&system) != 0)
        return NULL;
    ARRAY_EACH (each, summaries)
        if ((*each)->node.launched && (*each)->node.pid == launch_pid &&
            text_equal((*each)->node.host, system.nodename) &&
            (!own || (*each)->node.real_time_ns > own->node.real_time_ns))
            own = *each;
    return own;
}

typedef enum {
    STARTED_BY_OTHER,   /* another `firstcall run` started the job */
    STARTED_BY_UNKNOWN, /* as for ranks that a daemon started on srun's behalf */
    STARTED_BY_OWN
} Starter;

static Starter starter_of(const Roster *roster, const Summary *own)
{
    const char *batch = roster->ranks.items[0]->place.batch_id;
    Starter starter =
        own->place.batch_id && own->place.batch_id != batch ? STARTED_BY_OTHER : STARTED_BY_UNKNOWN;
    ARRAY_EACH (rank, &roster->ranks) {
        for (const Summary *above = *rank; above; above = summary_above(above))
            if (above == own)
                return STARTED_BY_OWN;
        starter = summary_launch(*rank) ? STARTED_BY_OTHER : starter;
    }
    return starter;
}

const Roster *choice_of_job(const Rosters *rosters, const Summary *own, int64_t *count)
{
    const Roster *chosen = NULL;
    Starter best = STARTED_BY_UNKNOWN;
    ARRAY_EACH (roster, rosters) {
        if (!roster_is_parallel(roster))
            continue;
        ++*count;
        Starter starter = own ? starter_of(roster, own) : STARTED_BY_UNKNOWN;
        chosen = starter >= best ? roster : chosen;
        best = starter > best ? starter : best;
    }
    return chosen;
}

/* Another host's clock may be behind, so a later time alone does not show two runs. That needs a
 * rank on the same host, or an earlier launch. */
bool choice_is_outdated(const Summaries *summaries, const Roster *roster, const Summary *own)
{
    if (own && starter_of(roster, own) == STARTED_BY_OWN)
        return false;
    const Summary *latest = NULL;
    bool two_runs = false;
    ARRAY_EACH (each, summaries) {
        if (!(*each)->node.launched)
            continue;
        two_runs |= latest && (latest->node.pid != (*each)->node.pid ||
                               latest->node.host != (*each)->node.host);
        latest = !latest || (*each)->node.real_time_ns > latest->node.real_time_ns ? *each : latest;
    }
    if (!latest || latest->place.size > 1)
        return false;
    ARRAY_EACH (rank, &roster->ranks) {
        if ((*rank)->node.real_time_ns >= latest->node.real_time_ns ||
            (*rank)->node.first_file == latest->node.first_file)
            return false;
        two_runs |= (*rank)->node.host == latest->node.host;
    }
    return two_runs && !roster_same_launch(latest, roster->ranks.items[0]);
}
