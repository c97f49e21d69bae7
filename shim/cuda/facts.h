/* Versions and settings of the CUDA driver and runtime. They are asked for only after the program
 * has initialised CUDA itself, and the asking is booked as firstcall's own time. All but
 * facts_note_requested_version() enter the recorder themselves. */
#pragma once

#include "hook/hook.h"

/* The after() of kinds.h for cuInit. */
void facts_after_init(Call *call, int64_t duration_ns);
void facts_after_runtime_call(const Call *call);
/* A static runtime has no version to ask for, but is as new as the newest ABI that it looks up. */
void facts_note_requested_version(uint32_t version);
/* The driver's own function, past any hook, or 0. */
uintptr_t facts_driver_function(const char *name);
