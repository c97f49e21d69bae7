/* The launcher's half of shim/record/handover.h: it tells the shim what to hand over, and reads
 * what the shim has sent. The arena owns everything. */
#pragma once

#include <handover.h> /* the shim's */

#include "launch/tools.h"

/* Sets the variables that make the shim hand over tools and, if `samples`, the ranks that this
 * launcher's sampler cannot reach. */
void handover_offer(Arena *arena, Strings *environment, bool samples);
/* Notes that a launcher samples what starts from this environment on this host. */
void handover_claim_host(Arena *arena, Strings *environment);
/* Rebuilds the program's invocation from the words that follow the handover's purpose. False if
 * there are too few. */
bool handover_receive(Arena *arena, int count, char **words, Invocation *program);
/* Tells the shim that the user reads this descriptor's file, and no other stderr. */
void handover_name_stderr(Arena *arena, Strings *environment, int descriptor);
