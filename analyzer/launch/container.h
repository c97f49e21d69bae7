/* Containers. The runtime itself runs without the shim, whose path means nothing inside, and the
 * sampler follows it from outside. The arena owns what is added. */
#pragma once

#include "launch/tools.h"

/* For Apptainer and Singularity: binds the shim and the recording into the container. */
void container_enter(Arena *arena, const char *real_path, Invocation *runtime);
/* For any other runtime. */
void container_stay_out(Arena *arena, const char *real_path, Invocation *runtime);
/* For a runtime whose containers are started by a daemon, and so are not its descendants. */
void container_behind_daemon(Arena *arena, const char *real_path, Invocation *runtime);
