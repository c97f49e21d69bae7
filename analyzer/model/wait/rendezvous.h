/* Finds where a job's ranks wait for one another on sockets of their own, outside MPI and NCCL. */
#pragma once

#include "model/moment.h"

/* Gives those moments of the ranks' paths the phase PHASE_RANK_WAIT. */
void rendezvous_mark(const Moments *paths, size_t count);
/* Undoes rendezvous_mark() for the moments that remain. A wait that was traced to no rank may have
 * been for a peer outside the job. */
void rendezvous_unmark(const Moments *moments);
