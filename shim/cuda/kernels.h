/* Totals for each kernel that is launched: its first launch against the later ones. */
#pragma once

#include "hook/hook.h"

/* The before() and after() of kinds.h, for the driver's launch calls. */
/* For a launch that is not timed. False, with nothing counted, unless the kernel has run before. */
bool kernels_count_relaunch(const Call *call);
bool kernels_before_launch(Call *call, const char **text);
void kernels_after_launch(Call *call, int64_t duration_ns);

/* These need the recorder's lock. */
void kernels_write(void);
void kernels_forget(void);
