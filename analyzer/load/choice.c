#include "load/choice.h"

#include <sys/utsname.h>

#include "base/keyed.h"
#include "base/text.h"
#include "job/kin.h"

/* Runs in one directory and one batch job are attempts at the same thing, and the last one counts.
 * A program beside them that is in no batch job may be what submitted them. */
bool choice_is_tree(const Rosters *rosters)
{
    Arena scratch = {0};
    Map recordings = {0}, with_ranks = {0};
    ARRAY_EACH (roster, rosters)
        if (roster->ranks.items[0]->place.launcher)
            *map_at(&scratch, &with_ranks, roster->ranks.items[0]->directory) = roster;
    ARRAY_EACH (roster, rosters) {
        const Summary *first = roster->ranks.items[0];
        const char *batch = first->place.batch_id;
        if (batch || first->place.launcher || !map_get(&with_ranks, first->directory))
            keyed_index(&scratch, &recordings,
                        arena_printf(&scratch, "%s/%s", batch ? batch : "", first->directory));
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
        if ((*each)->launched && (*each)->pid == launch_pid &&
            text_equal((*each)->host, system.nodename) &&
            (!own || (*each)->real_time_ns > own->real_time_ns))
            own = *each;
    return own;
}

typedef enum {
    BOND_FOREIGN,  /* another `firstcall run` started the job */
    BOND_POSSIBLE, /* as of ranks that srun had a daemon start */
    BOND_OWN
} Bond;

static Bond bond_of(const Roster *roster, const Summary *own)
{
    const char *batch = roster->ranks.items[0]->place.batch_id;
    Bond bond = own->place.batch_id && own->place.batch_id != batch ? BOND_FOREIGN : BOND_POSSIBLE;
    ARRAY_EACH (rank, &roster->ranks) {
        for (const Summary *above = *rank; above; above = above->above)
            if (above == own)
                return BOND_OWN;
        bond = kin_launch(*rank) ? BOND_FOREIGN : bond;
    }
    return bond;
}

const Roster *choice_of_job(const Rosters *rosters, const Summary *own, int64_t *count)
{
    const Roster *chosen = NULL;
    Bond best = BOND_POSSIBLE;
    ARRAY_EACH (roster, rosters) {
        if (!roster_is_parallel(roster))
            continue;
        ++*count;
        Bond bond = own ? bond_of(roster, own) : BOND_POSSIBLE;
        chosen = bond >= best ? roster : chosen;
        best = bond > best ? bond : best;
    }
    return chosen;
}

/* Another host's clock may be behind, so it takes a rank on the same host or an earlier launch to
 * show that there were two runs. */
bool choice_is_outdated(const Summaries *summaries, const Roster *roster, const Summary *own)
{
    if (own && bond_of(roster, own) == BOND_OWN)
        return false;
    const Summary *latest = NULL;
    bool two_runs = false;
    ARRAY_EACH (each, summaries) {
        if (!(*each)->launched)
            continue;
        two_runs |= latest && (latest->pid != (*each)->pid || latest->host != (*each)->host);
        latest = !latest || (*each)->real_time_ns > latest->real_time_ns ? *each : latest;
    }
    if (!latest || latest->place.size > 1)
        return false;
    ARRAY_EACH (rank, &roster->ranks) {
        if ((*rank)->real_time_ns >= latest->real_time_ns ||
            (*rank)->first_file == latest->first_file)
            return false;
        two_runs |= (*rank)->host == latest->host;
    }
    return two_runs && !roster_same_launch(latest, roster->ranks.items[0]);
}
