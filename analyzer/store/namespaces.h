/* A process in a container may write its file under a pid of the container's own namespace. Its
 * parent outside and the sampler know it by another pid, and the next container reuses the same
 * inner pids. The sampler records both numbers, so such a file's pids are translated to the
 * launcher's namespace as it is decoded. */
#pragma once

#include "store/source.h"

/* Does nothing to a trace from the launcher's own pid namespace. The launchers' files are read when
 * the first other trace is met, and the few numbers kept from them are never freed. */
void namespaces_renumber(const Source *source, Trace *trace);
