/* A process in a container may write its file under a pid of the container's own. Its parent
 * outside and the sampler know it by another, and the next container has the same pids again. The
 * sampler records both numbers, so such a file is given the launcher's as it is decoded. */
#pragma once

#include "store/source.h"

/* Does nothing to a trace from the launcher's own pid namespace. The launchers' files are read when
 * the first other trace is met, and the few numbers kept from them are never freed. */
void namespaces_renumber(const Source *source, Trace *trace);
