/* Which processes are recorded at all, as a site or a user has chosen. docs/commands.md describes
 * the variables. Those that are left out run with every hook passing its call straight on. */
#pragma once

#include "record/ranks.h"

Placement choice_placement(void);
/* By FIRSTCALL_INCLUDE, FIRSTCALL_EXCLUDE, FIRSTCALL_RANKS and FIRSTCALL_SAMPLE. */
bool choice_takes_process(const Placement *place);
/* Whether a list such as FIRSTCALL_INCLUDE names this program. */
bool choice_names_program(const char *list);
/* FIRSTCALL_MIN_MS, if positive. For a process that is taken and has a place: it also names the
 * values that cannot be read. */
int64_t choice_least_ns(void);
