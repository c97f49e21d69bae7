/* The GPUs that the process can see, the contexts that it makes on them, and the work that each
 * gets. */
#pragma once

#include "hook/hook.h"

/* Asks the driver about each GPU. Call it after cuInit has succeeded, outside the recorder. */
void devices_describe(void);

/* The before() and after() of kinds.h, for (&context, device), (&context, ...) and (context). */
bool devices_before_retain(Call *call, const char **text);
void devices_after_retain(Call *call, int64_t duration_ns);
bool devices_before_create(Call *call, const char **text);
void devices_after_create(Call *call, int64_t duration_ns);
void devices_after_switch(Call *call, int64_t duration_ns);

/* These need the recorder's lock. */
/* After a launch or a copy: the current context is not idle. */
void devices_note_work(void);
void devices_write(void);
void devices_forget(void);
