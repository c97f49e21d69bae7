/* Totals for pinned host memory, by size and call site. */
#pragma once

#include "hook/hook.h"

/* The before() and after() of kinds.h, for (&pointer, bytes, ...) and (pointer). */
bool pinned_before_allocate(Call *call, const char **text);
void pinned_after_allocate(Call *call, int64_t duration_ns);
bool pinned_before_free(Call *call, const char **text);
void pinned_after_free(Call *call, int64_t duration_ns);

/* These need the recorder's lock. */
void pinned_write(void);
void pinned_forget(void);
