/* Samples give a socket's address, but not the process at its other end. That is taken to be a rank
 * if the socket listens, if its port is one at which a rank listened or is MASTER_PORT, or if it is
 * a connection that a listening rank accepted. */
#include "model/wait/rendezvous.h"

#include <stdlib.h>

#include "base/text.h"
#include "model/samples/sampled.h"

enum {
    PORTS = 1 << 16,
    FIRST_EPHEMERAL_PORT = 32768 /* Linux gives these to sockets that connect */
};

/* The port of the network socket that a rank was blocked on, or 0. */
static long port_of(const Moment *moment)
{
    const SampledTarget *target = moment->observation ? moment->observation->target : NULL;
    if (!target || moment->program || moment->phase != PHASE_BLOCKED ||
        (target->cause != CAUSE_SOCKET && target->cause != CAUSE_CONNECT))
        return 0;
    const char *colon = strrchr(target->peer, ':');
    long port = colon ? strtol(colon + 1, NULL, 10) : 0;
    return port > 0 && port < PORTS ? port : 0;
}

static bool listens(const Moment *moment)
{
    return port_of(moment) && *moment->observation->target->detail;
}

static bool is_master_port(const Moment *moment, long port)
{
    const char *master = moment->process ? process_variable(moment->process, "MASTER_PORT") : NULL;
    return master && strtol(master, NULL, 10) == port;
}

void rendezvous_mark(const Moments *paths, size_t count)
{
    Arena scratch = {0};
    bool *is_listened_at = arena_alloc(&scratch, PORTS, sizeof *is_listened_at);
    for (const Moments *path = paths; path < paths + count; path++)
        ARRAY_EACH (moment, path)
            is_listened_at[port_of(moment)] |= listens(moment);
    for (const Moments *path = paths; path < paths + count; path++) {
        bool has_listened = false;
        ARRAY_EACH (moment, path) {
            long port = port_of(moment);
            has_listened |= listens(moment);
            if (port && (is_listened_at[port] || is_master_port(moment, port) ||
                         (has_listened && port >= FIRST_EPHEMERAL_PORT))) {
                moment->phase = PHASE_RANK_WAIT;
                moment->owner = (Owner){OWNER_FUNCTION, "a TCP rendezvous", NULL};
            }
        }
    }
    arena_free(&scratch);
}

void rendezvous_unmark(const Moments *moments)
{
    ARRAY_EACH (moment, moments) {
        if (moment->phase != PHASE_RANK_WAIT || !moment->observation ||
            moment->observation->phase != PHASE_BLOCKED)
            continue;
        moment->phase = moment->observation->phase;
        moment->owner = moment->observation->owner;
    }
}
