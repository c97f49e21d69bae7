/* Over ssh, Open MPI passes no variables to its other hosts. The arena owns what is added. */
#pragma once

#include "launch/tools.h"

/* Has mpirun start its daemon on each host with the shim, which the ranks there then inherit. */
void open_mpi_reach_hosts(Arena *arena, const char *real_path, Invocation *mpirun);
